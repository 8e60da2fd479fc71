"""What is particular to a store in a file."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from despam import SpamFilter
from despam.errors import StoreError, StoreUnavailableError
from tests.needs import give_up
from tests.store.helpers import (
    connected,
    counts,
    examples,
    mail,
    output,
    python,
    scores,
    stored_scores,
    text,
)

pytestmark = pytest.mark.parametrize("store", ["sqlite"], indirect=True)

CHECK_ONCE = """
import sys, threading
from despam.cli import main
threading.Thread.start = None
main(["check", sys.argv[1]], standalone_mode=False)
assert "psycopg" not in sys.modules
"""
# A limit on the size of files makes writes fail part of the way, as a full disk does.
LEARN_ON_A_FULL_DISK = """
import resource
from despam.errors import StoreError
site = SpamFilter()
before = scores(site)
resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))
try:
    site.learn_many(examples(range(100, 200), mail))
except StoreError as error:
    print(error)
assert scores(site) == before
site.close()
resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
assert stored_scores(None) == before
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
site.learn(text(5), "spam")
"""
READ_WITHOUT_RIGHTS = """
import os
from despam.errors import StoreError
rehearsal = SpamFilter(":memory:")  # Python's own files may be out of reach afterwards.
rehearsal.learn(text(1), "spam"), scores(rehearsal)
if os.geteuid() == 0:
    os.setuid(65534)
site = SpamFilter(sys.argv[1])
try:
    site.learn(text(1), "ham")
except StoreError as error:
    print(error)
print(scores(site), flush=True)
sys.stdin.readline()
print(scores(site))
"""


def files(store):
    return sorted(Path(store).parent.iterdir())


def all_bytes(store):
    """Read by another process: closing a file here would drop this one's locks on it."""
    return subprocess.check_output(["cat", *files(store)])


def test_a_check_makes_no_file_or_thread_and_imports_no_driver(store, site, tmp_path):
    (tmp_path / "one.eml").write_bytes(mail(1))
    scores(site)
    assert not Path(store).parent.exists()
    site.learn(mail(1), "spam")
    assert b"spam" in subprocess.check_output(
        [sys.executable, "-c", CHECK_ONCE, tmp_path / "one.eml"]
    )


def test_only_the_owner_can_read_the_files(store, site):
    site.learn(text(1), "spam")
    assert [path.stat().st_mode & 0o777 for path in files(store)] == [0o600] * 3
    assert Path(store).parent.stat().st_mode & 0o777 == 0o700


def test_forgetting_leaves_no_copy_in_the_file_or_its_log(store, site):
    draw, ann = random.Random(0), site.for_user("ann.the.erased")
    for first in range(0, 1500, 100):  # Many lessons, so that rows have moved between pages.
        site.learn_many(examples(range(first, first + 100), lambda n: text(n, 5 + n % 50)))
        ann.learn_many(examples(range(first + 5000, first + 5010)))
    ann.block("a.secret.sender@example.org")

    def rows():
        with connected(store) as connection:
            return set(connection.execute("SELECT identity, extract FROM examples"))

    before, held = rows(), all_bytes(store)
    assert all(identity in held and extract in held for identity, extract in sorted(before)[:20])
    site.forget_ids(each.id for each in draw.sample(site.examples(2000), 700))
    site.forget_user("ann.the.erased")
    gone, held = before - rows(), all_bytes(store)
    assert len(gone) == 850
    traces = [b"ann.the.erased", b"a.secret.sender", *(part for row in gone for part in row)]
    assert [trace for trace in traces if trace in held] == []


def test_repeating_an_interrupted_forget_finishes_it(store, site, monkeypatch):
    secret = mail(1, 50) + b"\nwinter-apricot-7731"
    site.learn_many([(secret, "ham"), *examples(range(2, 6))])
    [kept] = [each.id for each in site.examples() if "apricot" in each.message.text]
    with monkeypatch.context() as interrupted:
        interrupted.setattr(site.store.database, "scrub", lambda: None)
        assert site.forget(secret)

    def holds_it():
        return any(bytes.fromhex(kept) in path.read_bytes() for path in files(store))

    assert holds_it()
    with SpamFilter() as again:
        assert not again.forget(secret)
    assert not holds_it()


@pytest.mark.parametrize(("folder_mode", "owner"), [(0o700, 65534), (0o777, 0)])
def test_a_store_that_root_begins_in_a_private_folder_is_its_owners(
    store, site, folder_mode, owner
):
    if os.geteuid():
        give_up("needs root")
    (folder := Path(store).parent).mkdir()
    folder.chmod(folder_mode)
    os.chown(folder, 65534, 65534)
    site.learn(text(1), "spam")
    assert [path.stat().st_uid for path in files(store)] == [owner] * 3


def test_forget_says_so_when_a_reader_keeps_a_copy_alive(store, site, monkeypatch):
    monkeypatch.setattr("despam.store.sqlite_file.WRITER_WAIT_SECONDS", 0.05)
    site.learn(text(1), "spam")
    identity = bytes.fromhex(site.examples()[0].id)
    with connected(store) as reader:
        reader.executescript("BEGIN; SELECT * FROM examples")
        with pytest.raises(StoreUnavailableError, match="run again"):
            site.forget(text(1))
    site.forget(text(1))
    assert identity not in all_bytes(store)


def test_a_writer_that_waits_too_long_is_told_to_try_later(despam, store, monkeypatch):
    monkeypatch.setattr("despam.store.sqlite_file.WRITER_WAIT_SECONDS", 0.05)
    despam("learn", "--spam-text", text(1))
    with connected(store) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "try again" in despam("learn", "--ham-text", text(2), code=75).stderr


def test_a_full_disk_loses_nothing_and_stops_no_check(store, site):
    site.learn_many(examples(range(4)))
    site.close()
    assert "free s" in output(python(LEARN_ON_A_FULL_DISK))
    assert counts(site) == (3, 2)


@pytest.mark.parametrize("folder_mode", [0o555, 0o777])
def test_a_read_only_store_checks_and_refuses_lessons(store, folder_mode):
    def teach(number):
        path.parent.chmod(0o700)
        path.touch()
        path.chmod(0o600)
        with SpamFilter(path) as owner:
            owner.learn(text(number), "spam")
        expected = f"{stored_scores(path)}\n"
        path.chmod(0o444)
        path.parent.chmod(folder_mode)
        return expected

    with tempfile.TemporaryDirectory() as folder:  # Only its owner can enter pytest's.
        path = Path(folder, "store.db")
        expected = teach(1)
        process = python(READ_WITHOUT_RIGHTS, path)
        assert "run as its owner" in process.stdout.readline()
        assert process.stdout.readline() == expected
        assert files(path) == [path]
        assert teach(2) == output(process) != expected


def test_another_kind_of_file_is_refused_and_left_alone(despam, store, tmp_path):
    notes, foreign = tmp_path / "notes.txt", tmp_path / "foreign.db"
    notes.write_text("Not a database.\n" * 100)
    with connected(foreign) as connection:
        connection.execute("CREATE TABLE contacts (name)")
    before = notes.read_bytes(), foreign.read_bytes()
    for path in (notes, foreign, tmp_path, notes / "inside.db"):
        for command in ("check --text hi", "learn --spam-text hi"):
            assert "--store" in despam(*command.split(), "--store", path, code=2).stderr
    assert (notes.read_bytes(), foreign.read_bytes()) == before


def test_a_folder_is_not_taken_for_a_store_that_is_out_of_reach(despam, store, tmp_path):
    for command in ("check --text hi", "learn --spam-text hi"):
        said = despam(*command.split(), "--store", tmp_path, code=2).stderr
        assert f"is a folder; try --store {tmp_path}/store.db" in said


def test_a_running_process_leaves_alone_a_store_that_a_newer_one_has_converted(store, site):
    site.learn(text(1), "spam")
    scores(site)
    with connected(store) as newer:
        newer.execute("UPDATE despam SET format_version = format_version + 1")
    for use in (lambda: scores(site), lambda: site.block("example.org")):
        with pytest.raises(StoreError, match="upgrade despam"):
            use()


def test_no_lesson_is_acknowledged_into_a_deleted_file(store, site):
    site.learn(text(1), "spam")
    for path in files(store):
        path.unlink()
    with pytest.raises(StoreError, match="moved or deleted"):
        site.learn(text(2), "ham")


def test_export_does_not_overwrite_the_store(despam, store, site):
    site.learn(text(1), "spam")
    assert "the store itself" in despam("export", store, code=2).stderr
    assert counts(site) == (1, 0)
