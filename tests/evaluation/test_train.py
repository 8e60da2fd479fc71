import os

import numpy as np
import pytest
from scipy.io import savemat

from despam.models.bayes import BayesModel
from despam.models.file import load_model

BAYES = ("--model", "bayes")


@pytest.fixture
def model(tmp_path):
    return tmp_path / "sms.model"


def test_a_model_file_tests_as_it_did_when_trained(records, examples, model):
    (trained,) = records("train", examples, *BAYES, "-o", model, "--test-size", 0.2)
    from_file, retrained, *_ = records("evaluate", examples, "--model", model, *BAYES)
    assert from_file["model"] == trained["file"] == str(model)
    assert from_file["log_loss"] == trained["log_loss"] == retrained["log_loss"]
    assert from_file["training_seconds"] is None


def test_a_model_file_alone_is_tested_on_all_the_data(records, examples, model):
    (trained,) = records("train", examples, *BAYES, "-o", model)
    assert (trained["tested"], "intervals" in trained) == (200, False)
    assert [each["tested"] for each in records("evaluate", examples, "--model", model)] == [197] * 3


def test_no_word_of_the_test_part_is_learned(despam, write_corpus, noise, model, tmp_path):
    corpus = write_corpus((label, noise()) for label in ("spam", "ham") * 10)
    words = tmp_path / "words.txt"
    despam("train", corpus, *BAYES, "-o", model, "--test-size", 0.5, "--export-vocabulary", words)
    assert words.read_text().splitlines() == load_model(model).vocabulary()
    assert len(load_model(model).vocabulary()) == 10 * 12


def test_a_network_prints_its_class_weights_and_epochs(despam, examples, model, tmp_path):
    options = ("--epochs", 2, "--seed", 5, "--figures", tmp_path)
    result = despam("train", examples, "--model", "dense", "-o", model, *options)
    assert "Class weights" in result.stderr
    assert "Epoch 2/2" in result.stderr
    assert load_model(model).settings.seed == 5
    assert (tmp_path / "training.png").read_bytes().startswith(b"\x89PNG")


def test_matlab_vectors_train_a_model_that_reads_text(despam, records, write_corpus, model):
    is_spam = np.arange(40) % 2
    vectors, vocabulary = model.with_name("train.mat"), model.with_name("vocab.txt")
    savemat(vectors, {"X": np.c_[is_spam, 1 - is_spam], "y": is_spam[:, None]})
    vocabulary.write_text("1\tloan\n2\twalk\n")
    command = ("train", vectors, "--model", "svm", "-o", model)
    assert "--vocabulary" in despam(*command, code=2).stderr
    despam(*command, "--vocabulary", vocabulary)
    texts = [("spam", "Cheap loans"), ("spam", "a loan"), ("ham", "Walking home"), ("ham", "walks")]
    assert records("evaluate", write_corpus(texts), "--model", model)[0]["accuracy"] == 1
    options = ("--model", model, "--vocabulary", vocabulary, "--keep-duplicates")
    assert records("evaluate", vectors, *options)[0]["accuracy"] == 1


def test_an_interrupted_run_leaves_the_earlier_file(despam, examples, model, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    model.write_bytes(b"earlier")
    monkeypatch.setattr(BayesModel, "_fit", interrupt)
    despam("train", examples, *BAYES, "-o", model, code=130)
    assert [file.read_bytes() for file in model.parent.iterdir()] == [b"earlier"]


def test_the_data_is_never_overwritten(despam, write_corpus):
    corpus = write_corpus([("spam", "cheap loans"), ("ham", "see you soon")])
    despam("train", corpus, *BAYES, "-o", corpus, code=2)
    assert "cheap loans" in corpus.read_text()


@pytest.mark.parametrize("command", [("train", "-o"), ("evaluate", "--report")])
def test_the_file_of_a_setting_is_never_overwritten(despam, examples, tmp_path, command):
    words = tmp_path / "words.txt"
    words.write_text("free\n")
    despam(*command, words, examples, "--model", "svm", "--vocabulary", words, code=2)
    assert words.read_text() == "free\n"


@pytest.mark.skipif(os.name != "posix", reason="makes a named pipe")
def test_a_link_or_a_pipe_is_never_replaced(despam, examples, tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(tmp_path / "elsewhere")
    os.mkfifo(pipe)
    despam("train", examples, *BAYES, "-o", link)
    assert (tmp_path / "elsewhere").is_file()
    assert "not a regular file" in despam("train", examples, *BAYES, "-o", pipe, code=2).stderr
    assert link.is_symlink()
    assert pipe.is_fifo()


def test_a_damaged_model_file_is_refused_by_name(despam, examples, model):
    model.write_bytes(b"not a model")
    assert str(model) in despam("evaluate", examples, "--model", model, code=2).stderr
