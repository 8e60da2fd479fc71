import re

import numpy as np
import pytest
from safetensors.numpy import save_file

from despam.errors import ModelError
from despam.models import file
from despam.models.file import load_model, save_model
from despam.models.registry import create_model
from tests.models.examples import trained


@pytest.fixture
def path(tmp_path):
    save_model(trained("bayes"), tmp_path / "spam.model")
    return tmp_path / "spam.model"


def assert_refused(path, complaint=""):
    with pytest.raises(ModelError, match=f"{re.escape(str(path))}.*{complaint}"):
        load_model(path)


def test_every_flipped_byte_is_noticed(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        assert_refused(path, "damaged")


def test_a_cut_or_lengthened_file_is_refused(path):
    whole = path.read_bytes()
    for content in [*(whole[:length] for length in range(0, len(whole), 37)), whole + b"\n"]:
        path.write_bytes(content)
        assert_refused(path, "damaged")


def test_other_files_are_refused(path):
    path.write_text("label,text\nspam,win\n")
    assert_refused(path, "not a despam model")
    save_file({"weight": np.ones(3)}, path)
    assert_refused(path, "not a despam model")
    assert_refused(path.with_name("missing"), "No such file")
    assert_refused(path.parent)


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(file, "FORMAT_VERSION", file.FORMAT_VERSION + 1)
        save_model(trained("bayes"), path)
    assert_refused(path, "upgrade despam")


def test_a_failed_save_leaves_the_earlier_file(path):
    before = path.read_bytes()
    with pytest.raises(ModelError):
        save_model(create_model("svm"), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_the_file_needs_no_other_and_names_no_folder(path, tmp_path):
    vocabulary = tmp_path / "words.txt"
    vocabulary.write_text("1\tprize\n2\tlunch\n")
    save_model(trained("svm", vocabulary=vocabulary), path)
    vocabulary.unlink()
    assert load_model(path).vocabulary() == ["prize", "lunch"]
    assert tmp_path.name.encode() not in path.read_bytes()
