"""Measures `despam serve` nodes that share a store in PostgreSQL.

    python -m benchmarks.shared_store [--lessons 10000] [--users 10000]

The nodes, the database (with fsync on) and this client all run on this machine, over loopback.
"""

import json
import os
import random
import secrets
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks import corpora
from despam import SpamFilter, read_corpus
from tests.store.postgres_server import PostgresServer, free_port

TOKEN = secrets.token_hex(16)
TEACHERS = [None, *(f"user{number}" for number in range(9))]
CLIENTS, ROUNDS, LESSONS_PER_USER = 6, 7, 20


class Node:
    def __init__(self, store):
        self._store, self._port = str(store), free_port()

    def __enter__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-m", "despam", "serve", "--http", f"127.0.0.1:{self._port}"],
            env={**os.environ, "DESPAM_STORE": self._store, "DESPAM_TOKEN": TOKEN},
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        while self._process.poll() is None:
            with suppress(OSError, HTTPException):
                self.scores([""], None)
                return self
            time.sleep(0.1)
        raise RuntimeError("despam serve did not start")

    def __exit__(self, *_):
        if self._process.returncode is None:
            self._process.terminate()
            self._process.wait()

    def kill(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self._port, timeout=60))

    def learn(self, examples, user):
        messages = [{"text": text, "label": label} for text, label in examples]
        with self.connect() as connection:
            post(connection, "learn", {"messages": messages}, user)

    def scores(self, texts, user):
        with self.connect() as connection:
            answer = post(connection, "check", {"messages": [{"text": t} for t in texts]}, user)
        return [verdict["score"] for verdict in answer["verdicts"]]

    def peak_megabytes(self):
        children = psutil.Process(self._process.pid).children(recursive=True)
        reports = [Path(f"/proc/{child.pid}/status").read_text() for child in children]
        return max(int(report.split("VmHWM:")[1].split()[0]) for report in reports) * 1024 / 1e6


def post(connection, route, body, user):
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
    path = f"/v1/{route}?user={user}" if user else f"/v1/{route}"
    connection.request("POST", path, json.dumps(body).encode(), headers)
    answer = connection.getresponse()
    if answer.status != 200:
        raise HTTPException(answer.status)
    return json.load(answer)


def rate(check, texts):
    start = time.perf_counter()
    for text in texts:
        check(text)
    return len(texts) / (time.perf_counter() - start)


def checking_rates(postgres, folder, examples):
    """One text at a time, for a user, so that the store's share of the time is at its largest."""
    texts, rates = [text for text, _ in examples[:1000]], {}
    with ExitStack() as stack:
        checks = {}
        for name, store in {"SQLite": folder / "db", "PostgreSQL": postgres.new_store()}.items():
            user = stack.enter_context(SpamFilter(store, "ann"))
            user.for_user(None).learn_many(examples[1000:])
            user.learn_many(examples[:LESSONS_PER_USER])
            node = stack.enter_context(stack.enter_context(Node(store)).connect())
            checks["HTTP", name] = lambda text, to=node: post(to, "check", {"text": text}, "ann")
            checks["library", name] = user.check
        for _ in range(ROUNDS):
            for key, check in checks.items():
                rates.setdefault(key, []).append(rate(check, texts))
    for entrance in ("HTTP", "library"):
        ours, theirs = (median(rates[entrance, name]) for name in ("PostgreSQL", "SQLite"))
        measure = f"Checks a second on PostgreSQL, against SQLite ({entrance})"
        yield measure, "0.9x", f"{ours / theirs:.2f}x ({ours:,.0f} against {theirs:,.0f})"


def lessons_through_faults(postgres, examples, total):
    """A client whose lesson is refused tries the next node, until one acknowledges it."""
    store, refusals = postgres.new_store(), []
    probes = [text for text, _ in examples[:200]]

    def teach(number):
        text, label = examples[number % len(examples)]
        text, user = f"{text.strip()} #{number}", TEACHERS[number % len(TEACHERS)]
        deadline, attempts = time.monotonic() + 60, count(number)
        while True:
            try:
                nodes[next(attempts) % len(nodes)].learn([(text, label)], user)
                return user, f"#{number}", label
            except (OSError, HTTPException):
                if time.monotonic() > deadline:
                    raise
                refusals.append(number)
                time.sleep(0.02)

    def seconds_until_equal():
        start = time.perf_counter()
        while (seconds := time.perf_counter() - start) < 30:
            with suppress(HTTPException):  # A node may not yet have seen that the database is back.
                if all(node.scores(probes, u) == expected[u] for node in nodes for u in TEACHERS):
                    return f"equal scores within {time.perf_counter() - start:.1f} s"
        return f"UNEQUAL scores after {seconds:.0f} s"

    with ExitStack() as stack, ThreadPoolExecutor(CLIENTS) as clients:
        nodes = [stack.enter_context(Node(store)) for _ in range(3)]
        start, acknowledged = time.perf_counter(), set()
        for lesson in clients.map(teach, range(total)):
            acknowledged.add(lesson)
            if len(acknowledged) == total // 3:
                nodes[0].kill()
            if len(acknowledged) == total // 2:
                nodes[0] = stack.enter_context(Node(store))
            if len(acknowledged) == 2 * total // 3:
                with postgres.down():
                    time.sleep(1)
        per_second = total / (time.perf_counter() - start)
        fresh = stack.enter_context(SpamFilter(store))
        expected = {u: [v.score for v in fresh.for_user(u).check_many(probes)] for u in TEACHERS}
        equality = seconds_until_equal()
        stored = {
            (user, each.message.text.split()[-1], each.label)
            for user in TEACHERS
            for each in fresh.for_user(user).examples(total)
        }
        delay = max(seconds_to_spread(nodes, f"news {word}") for word in "abcde")
    yield (
        f"3 nodes, {total:,} lessons from {CLIENTS} clients; a node and the database crash",
        "none lost; equal scores",
        f"{len(acknowledged - stored)} lost; {equality}; {len(refusals):,} tries refused; "
        f"{per_second:,.0f} lessons a second",
    )
    yield "Until all nodes know a lesson, the longest of 5", "2 s", f"{delay:.2f} s"


def seconds_to_spread(nodes, text):
    nodes[0].learn([(text, "spam")], None)
    start, taught = time.perf_counter(), nodes[0].scores([text], None)
    while any(node.scores([text], None) != taught for node in nodes[1:]):
        if time.perf_counter() - start > 30:
            return float("inf")
        time.sleep(0.01)
    return time.perf_counter() - start


def memory_of_many_users(postgres, examples, users):
    """Two nodes share the teaching, and then one of them checks for every user."""
    store = postgres.new_store()
    with SpamFilter(store) as site, Node(store) as first, Node(store) as second:

        def teach(number):
            own = random.Random(number).sample(examples, LESSONS_PER_USER)
            (first, second)[number % 2].learn(own, f"user{number}")

        site.learn_many(examples)
        with ThreadPoolExecutor(4) as clients:
            list(clients.map(teach, range(users)))
        time.sleep(2)
        for number in range(users):
            first.scores([examples[0][0]], f"user{number}")
        status = site.status()
        yield (
            f"{status.users:,} users with {LESSONS_PER_USER} lessons each",
            "500 MB a worker",
            f"{first.peak_megabytes():.0f} MB at the peak; {status.bytes / 1e6:,.0f} MB on disk",
        )


def main():
    parser = corpora.parser(__doc__)
    parser.add_argument("--lessons", type=int, default=10_000)
    parser.add_argument("--users", type=int, default=10_000)
    options = parser.parse_args()
    corpus = read_corpus(options.data / "text/uci-sms/spam.csv")
    examples = list({each.message: each.label for each in corpus}.items())
    print("| Measure | Must | Measured |\n|---|---|---|")
    with PostgresServer(fsync=True) as postgres, TemporaryDirectory() as folder:
        for rows in (
            checking_rates(postgres, Path(folder), examples),
            lessons_through_faults(postgres, examples, options.lessons),
            memory_of_many_users(postgres, examples, options.users),
        ):
            for row in rows:
                print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
