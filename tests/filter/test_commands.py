import json
import re
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from despam import SpamFilter

MAIL = b"From: ann@example.org\nSubject: Lunch\n\nShall we go at noon?\n"
WINNER = "Claim your free prize now: click the link, or call to verify your account"
OURS = re.compile(rb"X-Spam-Flag: (?:YES|NO)\r?\nX-Spam-Status: .*\nX-Spam-Score: .*\n")


def test_check_learn_and_forget(despam, tmp_path, store_path):
    path = tmp_path / "one.eml"
    path.write_bytes(MAIL)
    before = json.loads(despam("check", "--json", "--exit-code", path).stdout)
    assert list(before) == ["source", "label", "probability", "confidence", "score"]
    assert before["score"] == SpamFilter().check(MAIL).score
    assert not store_path.parent.exists()
    assert str(store_path) in despam("learn", "--spam", path).stdout
    assert despam("check", "--exit-code", path, code=1).stdout.startswith("spam ")
    assert "taught as spam" in despam("check", "--explain", path).stdout
    despam("forget", path)
    assert json.loads(despam("check", "--json", path).stdout) == before


def test_unsure_says_what_to_do(despam):
    result = despam("check", "--no-starter", "--text", "hello")
    assert result.stdout.startswith("unsure")
    assert "despam learn" in result.stderr


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_control_characters_never_reach_the_terminal(despam, options):
    text = "win \x1b]0;title\x07 cash\x9b2J \u202enow\r"
    despam("learn", "--spam-text", text)
    output = despam("check", "--explain", "--text", text, *options).stdout
    assert "title" in output
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output)


@pytest.mark.parametrize(
    "arguments", [["check", "missing.eml"], ["learn"], ["check", "--user", ""], ["check", "--wat"]]
)
def test_an_error_is_one_line(despam, arguments):
    assert len(despam(*arguments, code=2).stderr.splitlines()) == 1


@pytest.mark.parametrize(
    "url", ["postgresql://ann:hunter2@db/x", "postgresql:///?password=hunter2"]
)
def test_a_misplaced_password_is_not_echoed(despam, url):
    error = despam("status", url, code=2).stderr
    assert "postgresql://" in error
    assert "hunter2" not in error


def test_a_model_file_judges_but_does_not_learn(despam, tmp_path):
    model = tmp_path / "bayes.model"
    despam("train", "examples/messages.csv", "--model", "bayes", "-o", model)
    checked = despam("check", "--model", model, "--explain", "--text", WINNER)
    assert checked.stdout.startswith("spam")
    assert OURS.match(despam("filter", "--model", model, stdin=MAIL).stdout_bytes)
    assert "despam train" in despam("learn", "--model", model, "--ham-text", "x", code=2).stderr


def test_filter_replaces_forged_verdicts_and_keeps_the_body(despam):
    despam("learn", "--spam", "-", stdin=MAIL)
    body = b"X-Spam-Flag: NO\n"
    forged = b"x-spam-flag : NO\nX-Spam-Status: No,\n\tscore=-9\n" + MAIL + body
    despam("learn", "--spam", "-", stdin=forged)
    tagged = despam("filter", stdin=forged).stdout_bytes
    assert tagged.startswith(b"X-Spam-Flag: YES\nX-Spam-Status: Yes, score=")
    assert OURS.sub(b"", tagged) == MAIL + body
    assert despam("filter", stdin=tagged).stdout_bytes == tagged


def test_filter_keeps_an_mbox_line_first_and_the_line_ends(despam):
    first = b"From ann@example.org Sat Jan  2 10:00:00 2027\n"
    assert despam("filter", stdin=first + MAIL).stdout_bytes.startswith(first + b"X-Spam-Flag")
    tagged = despam("filter", stdin=MAIL.replace(b"\n", b"\r\n")).stdout_bytes
    assert tagged.count(b"\n") == tagged.count(b"\r\n")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([b"\n", b"\r\n", b" ", b"From ", b"A: b"]) | st.binary(max_size=9)))
def test_filter_keeps_every_other_byte(despam, pieces):
    mail = b"".join(pieces)
    assert OURS.subn(b"", despam("filter", stdin=mail).stdout_bytes) == (mail, 1)


def test_filter_passes_a_huge_mail_on_whole(despam):
    mail = MAIL + b"0123456789 abcdefghi\n" * 1_500_000
    assert despam("filter", stdin=mail).stdout_bytes.endswith(mail)


def test_filter_never_loses_a_mail(despam, store_path):
    store_path.parent.mkdir()
    store_path.write_bytes(b"not a database, but long enough to be taken for one" * 9)
    result = despam("filter", stdin=b"X-Spam-Flag: YES\n" + MAIL)
    assert result.stdout_bytes == MAIL
    assert str(store_path) in result.stderr
    despam("filter", "--mistyped", stdin=MAIL, code=75)


def test_filter_asks_for_a_retry_if_it_cannot_write():
    command = [sys.executable, "-m", "despam", "filter"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()
        process.stdin.write(MAIL)
        process.stdin.close()
        assert process.wait() == 75


def test_checking_one_mail_imports_nothing_heavy(tmp_path):
    path = tmp_path / "one.eml"
    path.write_bytes(MAIL)
    command = [sys.executable, "-X", "importtime", "-m", "despam", "check", path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "numpy" in imported
    assert not imported & {"chardet", "psycopg", "rich", "sklearn", "torch", "turbohtml"}


@pytest.mark.parametrize("options", [[], ["--json", "--explain"]])
def test_a_pipe_gets_utf_8_whatever_the_code_page(monkeypatch, options):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "despam", "check", "--text", "代开发票", *options]
    assert "代开发票" in subprocess.run(command, capture_output=True, check=True).stdout.decode()
