"""Messages to teach, and ways to look at a store from outside."""

import random
import sqlite3
import string
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg

from despam import SpamFilter

_SHARED = [
    "call",
    "now",
    "the",
    "your",
    "today",
    "meeting",
    "prize",
    "free",
    "dinner",
    "请",
    "сегодня",
]


def text(number, words=6):
    """Each shares words with the others, so that any lesson moves every score."""
    draw = random.Random(number)
    own = ["".join(draw.choices(string.ascii_lowercase, k=7)) for _ in range(words)]
    return " ".join([*draw.sample(_SHARED, 5), *own])


def mail(number, words=40):
    head = f"From: sender{number}@example.org\nSubject: {text(-number, 1)}\n"
    return f"{head}Content-Type: text/plain; charset=utf-8\n\n{text(number, words)}\n".encode()


def examples(numbers, make=text):
    return [(make(number), "spam" if number % 2 else "ham") for number in numbers]


PROBES = [make(number) for make in (text, mail) for number in (*range(6), 9001, 9002)]


def scores(spam_filter):
    return [verdict.score for verdict in spam_filter.check_many(PROBES)]


def stored_scores(store, user=None):
    """What a process that starts now would give."""
    with SpamFilter(store, user) as fresh:
        return scores(fresh)


def counts(spam_filter):
    status = spam_filter.status()
    return status.spam, status.ham


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)


def is_postgres(store):
    return str(store).startswith("postgresql://")


@contextmanager
def connected(store):
    """Another program's connection to the store, on which each statement commits."""
    if is_postgres(store):
        connection = psycopg.connect(store, autocommit=True, options="-c search_path=despam")
    else:
        connection = sqlite3.connect(store, isolation_level=None)
    with closing(connection):
        yield connection


def python(script, *arguments):
    """Start a process that runs the script, with these helpers at hand."""
    prelude = "import sys\nfrom tests.store.helpers import *\n"
    command = [sys.executable, "-c", prelude + script, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes)


def output(process):
    printed, _ = process.communicate(timeout=60)
    assert process.returncode == 0
    return printed
