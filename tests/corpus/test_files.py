import io
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from despam.cli.corpus_options import labelled_data
from despam.corpus import mbox, read_corpus, read_messages
from despam.errors import CorpusError

MAIL = b"From: ann@example.org\nSubject: Hello\n\nSee you at six.\n"
ENVELOPE = b"From ann@example.org Mon Jan  1 10:00:00 2024\n"


def labels(*paths, **options):
    return {example.source: example.label for example in read_corpus(*paths, **options)}


def messages(*paths, **options):
    return [example.message for example in read_messages(*paths, **options)]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        *[(name, "spam") for name in ("spam_2", "Junk E-mail", "spam-samples", "INBOX.Junk")],
        *[(name, "ham") for name in ("easy_ham", "Not Spam", "non-spam", "Inbox")],
        *[(name, None) for name in ("spamassassin", "spam-filter", "spam_ham", "hamburg")],
    ],
)
def test_the_names_that_label_a_folder(write, name, label):
    write(f"{name}/2024/a.eml", MAIL)
    assert [example.label for example in read_messages(name)] == [label]


@pytest.mark.parametrize("path", ["spam/work", "spam/work/a.eml"])
def test_a_folder_above_the_path_labels_nothing(write, path):
    write("spam/work/a.eml", MAIL)
    with pytest.raises(CorpusError, match=r"a\.eml has no label; put --spam"):
        labels(path)
    assert labels(ham=[path]) == {"spam/work/a.eml": "ham"}


def test_a_folder_of_mail_and_clutter(write):
    for name in ("README.txt", "spam/cmds", "spam/.DS_Store", "spam/dovecot.index", "spam/0000"):
        write(f"d/{name}", "mv 1 2\n")
    write("d/spam/1", ENVELOPE + MAIL)
    write("d/ham/spam.eml", MAIL)
    write("d/ham/2.txt", "Subject: \n\nsee you\n")
    Path("d/ham/loop").symlink_to("..")
    corpus = read_corpus("d")
    assert [(e.source, e.label, type(e.message)) for e in corpus] == [
        ("d/ham/2.txt", "ham", bytes),
        ("d/ham/spam.eml", "ham", bytes),
        ("d/spam/1", "spam", bytes),
    ]
    assert corpus.notes()[0] == "d/README.txt and 3 more: skipped files that are not messages"


def test_maildir(write):
    folders = ("new", ".Junk/cur", ".Work/cur", ".Trash/cur", ".Drafts/cur", "tmp", ".Spammy/cur")
    for name in (*(f"{folder}/1" for folder in folders), "cur/2:2,ST"):
        write(f"box/{name}", MAIL)
    ham = {"box/new/1": "ham", "box/.Work/cur/1": "ham"}
    assert labels("box") == {**ham, "box/.Junk/cur/1": "spam"}
    assert labels(ham="box") == ham
    assert len(messages("box")) == 7


def test_a_mailbox_is_labelled_by_its_own_name(write):
    write("Mail/Inbox.sbd/Junk", ENVELOPE + MAIL)
    write("Mail/Trash", ENVELOPE + MAIL)
    assert labels("Mail") == {"Mail/Inbox.sbd/Junk:1": "spam"}
    with pytest.raises(CorpusError, match="CR alone"):
        labels(write("spam.mbox", (ENVELOPE + MAIL).replace(b"\n", b"\r")))


@pytest.mark.parametrize("mangled", [b">" + ENVELOPE, ENVELOPE.lower(), b"From ann today\n", b""])
def test_an_mbox_with_no_sound_from_line_is_refused(write, mangled):
    content = (mangled + MAIL + b"\n") * 2
    with pytest.raises(CorpusError, match=r"a\.mbox: no line such as 'From .*--format mail"):
        messages(write("a.mbox", content))
    assert messages("a.mbox", format="mail") == [content]


def test_a_text_file_is_lines_alone_and_one_message_among_others(write):
    text = "ok, see you\n\n1,000 thanks\n"
    lines = ["ok, see you", "1,000 thanks"]
    assert messages(write("d/ham/1.txt", text)) == lines
    assert messages("d") == messages("d/ham/1.txt", format="text") == [text.strip()]
    assert messages("d", format="lines") == lines
    write("e/ham-samples.txt", text)
    assert labels("e") == {"e/ham-samples.txt:1": "ham", "e/ham-samples.txt:3": "ham"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.eml", b""), ("a.eml", b"no\nheader"), ("empty", b""), ("a.bin", bytes(range(256)))],
)
def test_a_named_file_is_always_read(write, name, content):
    assert messages(write(name, content)) == [content]


def test_mail_saved_as_utf16(write):
    assert messages(write("a.eml", MAIL.decode().encode("utf-16"))) == [MAIL]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from([b"\n", b"From here on\n", ENVELOPE, b"x" * 600 + b"\n"]))),
    st.sampled_from([b"\n", b"\r\n"]),
    st.integers(1, 2000),
)
def test_an_mbox_splits_alike_wherever_its_blocks_end(write, monkeypatch, bodies, newline, block):
    monkeypatch.setattr(mbox, "_BLOCK", block)
    mails = [MAIL + b"".join(body) for body in bodies]
    content = b"".join(ENVELOPE + mail + b"\n" for mail in mails)
    examples = list(read_corpus(write("Junk.mbox", content.replace(b"\n", newline))))
    assert [tuple(e) for e in examples] == [(m.replace(b"\n", newline), "spam") for m in mails]
    for example in examples:
        line = int(example.source.partition(":")[2])
        assert content.splitlines(True)[line - 1 : line + 1] == [ENVELOPE, MAIL.splitlines(True)[0]]


@pytest.mark.parametrize("name", ["trec", "trec/full/index", "trec.zip", "trec.tar.xz"])
def test_an_index_gives_labels_and_order(write, name):
    files = {
        "trec/data/1": b"first\n",
        "trec/full/index": b"spam ../data/2\nham ../data/1\nspam ../data/2\n",
        "trec/data/2": b"second\n",
    }
    with tarfile.open("trec.tar.xz", "w:xz") as tar, zipfile.ZipFile("trec.zip", "w") as zipped:
        for path, content in files.items():
            tar.add(write(path, content))
            zipped.write(path)
    assert list(map(tuple, read_corpus(name))) == [(b"second\n", "spam"), (b"first\n", "ham")]


def test_archives_nest_and_name_their_members(write):
    with zipfile.ZipFile("Junk.zip", "w") as zipped:
        zipped.writestr("a.eml", MAIL)
        zipped.writestr("__MACOSX/._a.eml", MAIL)
    with tarfile.open("all.tgz", "w:gz") as tar:
        tar.add("Junk.zip")
    assert labels("all.tgz") == {"all.tgz/Junk.zip/a.eml": "spam"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (MAIL, [MAIL]),
        ((ENVELOPE + MAIL + b"\n") * 2, [MAIL, MAIL]),
        (b"From tomorrow on\nNote: call me\n", ["From tomorrow on", "Note: call me"]),
        (b"id,text\n1,hi you\n", ["hi you"]),
    ],
)
def test_stdin_goes_by_content_and_reads_twice(monkeypatch, content, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    corpus = read_messages("-")
    assert [e.message for e in corpus] == [e.message for e in corpus] == expected


def test_a_glob_after_spam_is_not_mislabelled(write):
    @click.command()
    @labelled_data
    def learn(data, spam, ham, **read_options):
        click.echo(" ".join(labels(*data, spam=spam, ham=ham, **read_options).values()))

    first, second = write("a.eml", MAIL), write("ham.eml", MAIL)
    assert CliRunner().invoke(learn, ["--spam", first, "--spam", second]).output == "spam spam\n"
    error = CliRunner().invoke(learn, ["--spam", first, second]).exception
    assert "ham.eml has no label; put --spam or --ham before each path" in str(error)


def test_one_mail_imports_nothing_heavy(write):
    script = "import sys, despam.corpus as c; list(c.read_messages('a.eml')); print(*sys.modules)"
    write("a.eml", MAIL)
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "despam.corpus" in modules
    assert not {"chardet", "tarfile", "zipfile", "python_calamine", "numpy"} & set(modules)
