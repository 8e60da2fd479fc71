"""The store through the command line, on both databases."""

import json

import pytest

from despam import SpamFilter
from tests.store.helpers import connected, counts, examples, mail, scores, stored_scores, text


@pytest.fixture
def taught(site):
    """A store with a past: corpora, corrections, a relabelling, a forgetting, users and rules."""
    site.learn_many([*examples(range(30)), *examples(range(30), mail)])
    site.learn(text(2), "spam")
    site.forget(mail(3))
    site.for_user("änn").learn_many(examples(range(3, 9), mail))
    site.for_user("bob").block("sender4@example.org")
    return site


@pytest.fixture(params=["sqlite", "postgres"])
def other_store(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "other.db"
    return request.getfixturevalue("postgres").new_store()


def test_learn_check_and_forget(despam, store):
    def run(*arguments):
        return json.loads(despam(*arguments, "--json").stdout)

    before = run("check", "--text", text(1))
    assert not run("status")["exists"]
    assert run("learn", "--spam-text", text(1))["spam"] == 1
    assert run("learn", "--spam-text", text(1))["known"] == 1
    assert run("check", "--text", text(1))["label"] == "spam"
    assert run("learn", "--ham-text", text(1))["relabelled"] == 1
    assert "0 spam and 1 ham" in despam("status").stdout
    assert run("forget", "--text", text(1))["forgotten"] == 1
    assert run("check", "--text", text(1)) == before


def test_forget_everything_erases_one_named_user(despam, store, taught):
    for mistake in ([], ["--user", "änn", "--text", "hello"]):
        assert "--user NAME" in despam("forget", "--everything", *mistake, code=2).stderr
    assert "Forgot 6 examples" in despam("forget", "--user", "ÄNN", "--everything").stdout
    assert stored_scores(store, "änn") == scores(taught)
    with connected(store) as connection:
        for table in ("layers", "changes", "examples", "steps", "rules"):
            assert not connection.execute(f"SELECT 1 FROM {table} WHERE layer = 'änn'").fetchall()
    assert (counts(taught), taught.status().users) == ((30, 29), 1)


def test_a_store_moves_whole(despam, taught, other_store, tmp_path, monkeypatch):
    monkeypatch.setattr("despam.store.transfer._EXAMPLES_AT_ONCE", 7)
    file = tmp_path / "export.jsonl"
    despam("export", file)
    assert file.stat().st_mode & 0o777 == 0o600
    assert "65 examples and 1 rules" in despam("import", file, "--store", other_store).stdout
    assert despam("export", "--store", other_store).stdout == file.read_text()
    with SpamFilter(other_store) as moved:
        for user in (None, "änn", "bob"):
            assert scores(moved.for_user(user)) == scores(taught.for_user(user))
        for each in (moved, taught):
            each.forget(text(2))
            each.learn(mail(9001), "spam")
        assert scores(moved) == scores(taught)


def test_import_overwrites_only_when_told_to(despam, store, taught):
    export, before = despam("export").stdout, scores(taught.for_user("änn"))
    taught.forget_many(message for message, _ in [*examples(range(30)), *examples(range(30), mail)])
    taught.for_user("cy").learn(text(1), "spam")
    assert "--replace" in despam("import", stdin=export, code=2).stderr
    assert counts(taught) == (0, 0)
    despam("import", "--replace", stdin="\ufeff" + export.replace("\n", "\r\n\r\n"))
    assert (stored_scores(store, "änn"), counts(taught.for_user("cy"))) == (before, (1, 0))


def test_a_damaged_export_imports_nothing(despam, store, tmp_path):
    despam("learn", "--spam-text", text(1), "--ham-text", text(2), "--store", tmp_path / "from.db")
    export = despam("export", "--store", tmp_path / "from.db").stdout_bytes
    lines = export.splitlines(keepends=True)
    for damaged in (
        *(b"", b"\xff\x00", b"[]", b"[" * 100_000, export[:-30], export + export),
        *(b"".join(lines[:at] + lines[at + 1 :]) for at in range(len(lines))),
        export.replace(b'"label": "ham"', b'"label": "spam"'),
    ):
        assert "not a whole despam export" in despam("import", stdin=damaged, code=2).stderr
    newer = export.replace(b'"format_version": ', b'"format_version": 9')
    assert "upgrade despam" in despam("import", stdin=newer, code=2).stderr
    assert "there is no store" in despam("export", code=2).stderr


def test_damaged_weights_are_rebuilt_from_an_export(despam, store, taught, tmp_path):
    before = scores(taught)
    with connected(store) as connection:
        connection.execute("UPDATE changes SET tensors = substr(tensors, 1, 100)")
    assert "export it" in despam("check", "--text", "hi", code=2).stderr
    despam("import", "--store", tmp_path / "new.db", stdin=despam("export").stdout)
    assert stored_scores(tmp_path / "new.db") == before


def test_a_newer_format_is_refused(despam, store):
    despam("learn", "--spam-text", text(1))
    with connected(store) as connection:
        connection.execute("UPDATE despam SET format_version = format_version + 1")
    for command in (
        "check --text hi",
        "learn --ham-text hi",
        "forget --text hi",
        "status",
        "export",
    ):
        assert "upgrade despam" in despam(*command.split(), code=2).stderr
