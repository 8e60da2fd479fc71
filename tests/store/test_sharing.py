"""Many threads, processes and users on one store, on both databases."""

import gc
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from despam import SpamFilter
from despam.store import revisions
from tests.store.helpers import (
    connected,
    counts,
    eventually,
    examples,
    is_postgres,
    mail,
    output,
    python,
    scores,
    stored_scores,
    text,
)

TEACH_IN_THREADS = """
from concurrent.futures import ThreadPoolExecutor
def teach(number):
    teacher = site.for_user("ann" if number % 3 else None)
    teacher.check(text(number))
    teacher.learn_many(examples([number, 1000, 2000 + number]))
    assert teacher.forget(text(2000 + number))
    assert teacher.check(text(number)).label == examples([number])[0][1]
first = int(sys.argv[1])
with SpamFilter() as site, ThreadPoolExecutor(4) as threads:
    print("ready", flush=True)
    sys.stdin.readline()
    list(threads.map(teach, range(first, first + 18)))
"""
TEACH_UNTIL_KILLED = """
site = SpamFilter()
for number in range(int(sys.argv[1]), 200):
    site.learn_many(examples([2 * number, 2 * number + 1]))
    print(number, flush=True)
sys.stdin.readline()
"""


def test_processes_and_threads_check_and_learn_on_a_new_store(store, site):
    ann = site.for_user("ann")
    processes = [python(TEACH_IN_THREADS, first) for first in (0, 18, 36)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    eventually(lambda: scores(ann) and any(each.poll() is not None for each in processes))
    list(map(output, processes))
    assert (counts(site), counts(ann)) == ((9, 10), (18, 19))
    expected = stored_scores(store, "ann")
    eventually(lambda: scores(ann) == expected)


def test_kill_9_loses_no_acknowledged_lesson_and_leaves_no_half(site):
    untaught, learned = scores(site), 0
    for last in (0, 90, 198):
        with python(TEACH_UNTIL_KILLED, learned) as process:
            next(line for line in process.stdout if int(line) >= last)
            process.kill()
        learned, ham = counts(site)
        assert learned == ham > last
    site.learn_many(examples(range(400)))
    assert site.forget_many(map(text, range(400))) == 400
    assert scores(site) == untaught


@pytest.mark.parametrize("store", ["sqlite", "postgres", "memory"], indirect=True)
def test_a_check_does_not_wait_for_a_lesson(site, monkeypatch):
    ann = site.for_user("ann")
    ann.learn(text(1), "spam")
    before, has_begun, may_end = scores(ann), threading.Event(), threading.Event()

    def stalled(tensors, save=revisions.save):
        has_begun.set()
        assert may_end.wait(20)
        return save(tensors)

    monkeypatch.setattr(revisions, "save", stalled)
    with ThreadPoolExecutor() as threads:
        lesson = threads.submit(site.learn, text(2), "ham")
        assert has_begun.wait(20)
        assert scores(ann) == before != scores(site.for_user("stranger"))
        may_end.set()
        assert lesson.result()
    assert scores(ann) != before


def test_a_check_does_not_wait_for_another_writer(store, site):
    site.for_user("ann").learn(text(1), "spam")
    before = scores(site.for_user("ann"))
    with connected(store) as other:
        other.execute("BEGIN" if is_postgres(store) else "BEGIN EXCLUSIVE")
        other.execute("DELETE FROM layers")
        assert scores(site.for_user("ann")) == stored_scores(store, "ann") == before


def test_a_user_erased_and_taught_anew_is_not_taken_for_the_old_one(store, site):
    ann = site.for_user("ann")
    ann.learn(text(1), "spam")
    assert ann.check(text(1)).label == "spam"
    with SpamFilter(user="ann") as elsewhere:
        elsewhere.forget_user("ann")
        elsewhere.learn(text(1), "ham")
        eventually(lambda: scores(ann) == scores(elsewhere))


def test_idle_users_leave_memory_and_come_back(site, monkeypatch):
    users = [site.for_user(f"user{number}") for number in range(30)]
    for number, user in enumerate(users):
        user.learn(mail(number, 300), "spam")
    expected = list(map(scores, users))

    def memory_after_checks(budget):
        monkeypatch.setattr("despam.store.layers.MAX_BYTES_IN_MEMORY", budget)
        with SpamFilter() as fresh:
            tracemalloc.start()
            assert [scores(fresh.for_user(user.user)) for user in users] == expected
            gc.collect()
            held, _ = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            assert scores(fresh.for_user("user0")) == expected[0]
        return held

    assert memory_after_checks(100_000) < memory_after_checks(100_000_000) / 3


def test_layers_that_fit_the_budget_all_stay(site, monkeypatch):
    names = ["ann", "bob", "cy"]
    for number, name in enumerate(names):
        site.for_user(name).learn(mail(number, 300), "spam")
    needed = sum(known.layer.nbytes for known in site.store.current(names))
    monkeypatch.setattr("despam.store.layers.MAX_BYTES_IN_MEMORY", needed * 1.2)
    with SpamFilter() as fresh:
        fresh.store.current(names)
        assert all(fresh.store.layers.loaded(name).layer for name in names)


def test_a_user_takes_room_in_proportion_to_their_lessons(store, site):
    ann = site.for_user("ann")
    ann.learn_many(examples(range(100), lambda number: mail(number, 400)))
    ann.forget_many(mail(number, 400) for number in range(1, 100))
    with connected(store) as connection:
        assert connection.execute("SELECT sum(size) FROM changes").fetchone()[0] < 200_000
