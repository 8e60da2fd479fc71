import gzip
import io
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from despam.corpus import archives, read_corpus, read_messages
from despam.corpus.limits import MAX_LINE, MAX_MESSAGE, MAX_NESTING
from despam.errors import CorpusError
from despam.message import parse

ENVELOPE = b"From ann@example.org Mon Jan  1 10:00:00 2024\n"
MAIL = b"Subject: Hello\n\nSee you at six.\n"


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_a_huge_mail_is_cut_in_bounded_memory_and_reads_the_same(write):
    huge = MAIL + b"more and more words\n" * 1_500_000
    paths = write("a.eml", huge), write("a.mbox", ENVELOPE + huge + b"\n" + ENVELOPE + MAIL)
    tracemalloc.start()
    found = [example.message for example in read_messages(*paths)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [huge[:MAX_MESSAGE], huge[:MAX_MESSAGE], MAIL]
    assert parse(found[0]) == parse(huge)
    assert peak < len(huge) * 0.6


def test_an_endless_line_is_refused(write):
    with pytest.raises(CorpusError, match=r"a\.txt:2: the line is longer"):
        list(read_messages(write("a.txt", "short\n" + "a" * (MAX_LINE + 1))))


def test_endless_quotes_are_refused(write):
    with pytest.raises(CorpusError, match="a quote opens a cell"):
        list(read_messages(write("a.csv", "id,text\n" + 'x","y\n' * 20_000)))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped("a.mbox", content)])
def test_expansion_is_bounded(write, monkeypatch, pack):
    monkeypatch.setattr(archives, "FREE_EXPANSION", 1_000_000)
    with pytest.raises(CorpusError, match="expands to over"):
        list(read_messages(write("bomb", pack(ENVELOPE + MAIL + b"a" * 2_000_000))))


def test_nesting_is_bounded(write):
    content = MAIL
    for _ in range(MAX_NESTING):
        content = zipped("a", content)
    assert [example.message for example in read_messages(write("a", content))] == [MAIL]
    with pytest.raises(CorpusError, match="deep"):
        list(read_messages(write("a", zipped("a", content))))


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_cut_archive_is_refused(write, tmp_path, mode):
    with tarfile.open("whole", mode, format=tarfile.USTAR_FORMAT) as tar:
        for number in range(3):
            tar.add(write(f"spam/{number}.eml", MAIL))
    content = (tmp_path / "whole").read_bytes()
    with pytest.raises(CorpusError, match="cannot be unpacked"):
        list(read_corpus(write("cut", content[: min(2048, len(content) // 2)])))


PIECES = [
    *(b"label", b"text", b"spam", b"0", b"hi you", b"__label__", b'{"text":', b"sep=", ENVELOPE),
    *(
        b"\xff\xfe",
        b"\x1f\x8b\x08",
        b"PK\x03\x04",
        *(bytes([byte]) for byte in b',;\t|"\n\r []}\0'),
    ),
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=30).map(b"".join),
    st.sampled_from(["spam", "a.csv", "a.txt", "a.jsonl", "a.mbox", "a.xlsx", "index"]),
)
def test_any_bytes_give_labelled_examples_or_a_corpus_error(write, content, name):
    with suppress(CorpusError):
        assert all(example.label for example in read_corpus(write(name, content)))
