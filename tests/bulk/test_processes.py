import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from despam.bulk import batches, data_set
from despam.bulk.remote import Parcel, in_order
from despam.corpus import read_messages
from despam.errors import DespamError
from despam.message import parse


@pytest.fixture
def submitted(monkeypatch):
    """How many processes the pool had, at each task that it was given."""
    counts, submit = [], ProcessPoolExecutor.submit

    def counting(*arguments):
        future = submit(*arguments)
        counts.append(len(multiprocessing.active_children()))
        return future

    monkeypatch.setattr(ProcessPoolExecutor, "submit", counting)
    return counts


@pytest.mark.parametrize("options", [[], ["--json"], ["-o", "out.csv"], ["-o", "out.parquet"]])
def test_a_pool_gives_the_same_bytes(despam, table, everything_is_big, submitted, options):
    def output(jobs):
        printed = despam("check", table, "--jobs", jobs, *options).stdout_bytes
        return Path(options[1]).read_bytes() if "-o" in options else printed

    alone = output(1)
    assert not submitted
    assert output(2) == alone
    assert (len(submitted), max(submitted)) == (17, 2)
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("model", ["online", "bayes", "svm"])
def test_a_model_file_reaches_the_pool(despam, table, everything_is_big, submitted, model):
    despam("train", table, "--model", model, "-o", "a.model")
    check = ["check", table, "--model", "a.model", "--json", "--explain", "--jobs"]
    assert despam(*check, 2).stdout == despam(*check, 1).stdout
    assert submitted


def test_a_pool_writes_a_data_set(despam, write_data_set, submitted, monkeypatch):
    monkeypatch.setattr(data_set, "_BIG", 0)
    write_data_set(parts=4, rows=100)
    despam("check", "set", "-o", "alone/", "--jobs", 1)
    despam("check", "set", "-o", "pooled/", "--jobs", 2)
    assert pq.read_table("pooled").equals(pq.read_table("alone"))
    assert len(submitted) == 4


def test_a_killed_process_is_an_error_and_leaves_no_output(
    despam, table, everything_is_big, monkeypatch
):
    submit = ProcessPoolExecutor.submit

    def submit_and_kill(pool, *arguments):
        future = submit(pool, *arguments)
        for process in pool._processes.values():
            process.kill()
        return future

    monkeypatch.setattr(ProcessPoolExecutor, "submit", submit_and_kill)
    assert "was killed" in despam("check", table, "-o", "out.csv", "--jobs", 2, code=2).stderr
    assert not list(Path().glob("*out*"))


def test_a_process_that_never_starts_is_an_error(despam, table, everything_is_big, monkeypatch):
    # So that the judge is more than a pipe holds.
    words = map("".join, permutations("abcdefgh", 5))
    Path("ham.txt").write_text("\n".join(words))
    despam("learn", "--ham", "ham.txt")
    ends_at_once = [sys.executable, "-c", ""]
    monkeypatch.setattr("multiprocessing.spawn.get_command_line", lambda **_: ends_at_once)
    assert "was killed" in despam("check", table, "--jobs", 2, code=2).stderr


def test_one_mail_imports_nothing_for_bulk_work():
    Path("a.eml").write_text("Subject: Lunch\n\nSee you.\n")
    script = (
        "import sys, despam.cli as c; "
        "c.main(['check', 'a.eml'], standalone_mode=False); print(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "despam.bulk.workers" in modules
    assert not {"multiprocessing", "concurrent.futures", "distributed", "pyarrow", "rich"} & modules


@pytest.mark.parametrize(("column", "with_columns"), [("text", False), ("more", True)])
def test_batches_are_bounded_in_size(column, with_columns):
    cells = {"text": "hi you", "more": "x", column: "a b" * (batches.MAX_SIZE // 8)}
    Path("a.csv").write_text("text,more\n" + "{text},{more}\n".format(**cells) * 7)
    found = batches.in_batches(read_messages("a.csv"), with_columns, explain=False)
    assert [len(batch.messages) for batch in found] == [3, 3, 1]


def _echo(judge, task):
    return task


def test_tasks_are_taken_only_a_few_ahead(spam_filter):
    parcel, tasks = Parcel(spam_filter.frozen()), iter(range(1000))
    with ThreadPoolExecutor(2, initializer=parcel.receive) as executor:
        results = in_order(executor, parcel, _echo, tasks, workers=2)
        assert [next(results) for _ in range(20)] == list(range(20))
    parcel.discard()
    assert next(tasks) <= 25


def test_a_worker_that_scores_otherwise_is_refused(spam_filter, monkeypatch):
    parcel = pickle.loads(pickle.dumps(Parcel(spam_filter.frozen())))
    monkeypatch.setattr("despam.judge.Judge.read", lambda _, raw: parse(""))
    with pytest.raises(DespamError, match="same despam"):
        parcel.judge()


@pytest.mark.parametrize(("rows", "has_bar"), [(10, False), (batches.MAX_MESSAGES + 1, True)])
def test_a_terminal_gets_a_progress_bar_for_long_work(rows, has_bar):
    screen, terminal = pytest.importorskip("pty").openpty()
    Path("a.txt").write_text("see you\n" * rows)
    command = [sys.executable, "-m", "despam", "check", "a.txt", "-o", "out.csv"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while block := os.read(screen, 4096):
                shown += block
    os.close(screen)
    assert b"Wrote" in shown
    assert (b"Checking" in shown) == has_bar
