"""Measures `despam serve` against SpamAssassin's spamd and rspamd, on spamassassin-2003.

    sudo .venv/bin/python -m benchmarks.serving [--small]

Needs Debian's spamd, sa-compile, rspamd, redis-server and iproute2. Everything runs in a network
namespace that has only loopback. One server runs at a time, with a worker on each of half the
cores; one client, the same for all, has the other half. Each server first learns the same mails,
and is then sent the others. rspamd loads no rules or modules, only its Bayes classifier.
"""

import asyncio
import gc
import os
import random
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import uvloop

from benchmarks import corpora
from benchmarks.serving_clients import (
    HAS_VERDICT,
    TOKEN,
    Client,
    ask_all,
    http_request,
    milter_request,
    require_verdicts,
    running,
    spamd_request,
)
from despam import SpamFilter
from despam.message import parse
from despam.message.identity import identity

HTTP, MILTER, SPAMD, CONTROLLER, REDIS = 8725, 8726, 8783, 11334, 6379
ISOLATED = "BENCHMARK_ISOLATED"  # The process that has entered its own network namespace.
CLIENTS_A_WORKER, CROWD = 16, 200
RSPAMD = """
options {{
  filters = "";
  url_tld = "/usr/share/rspamd/effective_tld_names.dat";
  hs_cache_dir = "{folder}";
  dns {{ nameserver = ["127.0.0.1"]; }}
}}
logging {{ type = "file"; filename = "{folder}/log"; level = "error"; }}
actions {{ reject = 15; }}
group "statistics" {{ symbols {{ BAYES_SPAM {{ weight = 5; }} BAYES_HAM {{ weight = -3; }} }} }}
classifier "bayes" {{
  tokenizer {{ name = "osb"; }}
  backend = "redis";
  servers = "127.0.0.1:{redis}";
  new_schema = true;
  min_tokens = 11;
  min_learns = 1;
  statfile {{ symbol = "BAYES_HAM"; spam = false; }}
  statfile {{ symbol = "BAYES_SPAM"; spam = true; }}
}}
worker "normal" {{ bind_socket = "127.0.0.1:{port}"; count = {workers}; }}
worker "controller" {{ bind_socket = "127.0.0.1:{controller}"; secure_ip = "127.0.0.1"; }}
"""
SAYS_SPAM = re.compile(rb'Spam: True|"label":"spam"|"BAYES_SPAM"|verdict=spam')


class Size(NamedTuple):
    taught: int
    seconds: float
    memory_mails: int
    lessons_a_client: int


class Bench(NamedTuple):
    size: Size
    folder: Path
    cores: list[int]
    taught: list
    checked: list

    def running(self, command, port):
        return running(command, port, self.cores, self.folder)


def for_seconds(requests, seconds):
    deadline = time.perf_counter() + seconds
    for request in cycle(requests):
        if time.perf_counter() > deadline:
            return
        yield request


def rate(bench, name, port, requests):
    """Mails a second, after a warm-up. Every reply must hold a verdict."""
    clients = CLIENTS_A_WORKER * len(bench.cores)
    uvloop.run(ask_all(port, for_seconds(requests, bench.size.seconds / 5), clients))
    start = time.perf_counter()
    replies = uvloop.run(ask_all(port, for_seconds(requests, bench.size.seconds), clients))
    found = len(replies) / (time.perf_counter() - start)
    require_verdicts(name, replies)
    labels = (is_spam for _, is_spam in cycle(bench.checked))
    pairs = zip(replies, labels, strict=False)
    right = np.mean([bool(SAYS_SPAM.search(reply)) == is_spam for reply, is_spam in pairs])
    print(f"| {name} | {found:,.1f} | {len(replies):,} | {right:.1%} |", flush=True)
    return found


def http_rates(bench, name, path):
    """Each server is credited with the better of a connection a mail and connections kept open."""
    found = []
    for connection in ("close", "keep-alive"):
        requests = [http_request(path, mail, connection) for mail, _ in bench.checked]
        found.append((rate(bench, f"{name}, Connection: {connection}", HTTP, requests), requests))
    return max(found, key=lambda each: each[0])


async def slowest_percent(requests, mails_a_second, seconds):
    """The 99th percentile in ms, of mails that arrive at random, whether or not others wait."""
    idle, delays, tasks, arrivals = [], [], [], random.Random(0)

    async def send(request):
        client, start = idle.pop() if idle else Client(HTTP), time.perf_counter()
        reply = await client.ask(request)
        delays.append(time.perf_counter() - start if HAS_VERDICT.search(reply) else np.inf)
        idle.append(client)

    due = time.perf_counter()
    for request in for_seconds(requests, seconds):
        due += arrivals.expovariate(mails_a_second)
        await asyncio.sleep(max(due - time.perf_counter(), 0))
        tasks.append(asyncio.create_task(send(request)))
    await asyncio.gather(*tasks)
    return 1000 * np.percentile(delays, 99, method="higher")


def measure_spamassassin(bench):
    folder = bench.folder / "spamassassin"
    for number, (mail, is_spam) in enumerate(bench.taught):
        path = folder / ("spam" if is_spam else "ham") / str(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(mail)
    settings = [f"--cf=bayes_path {folder}/bayes", "--cf=bayes_auto_learn 0"]
    for label in ("spam", "ham"):
        command = ["sa-learn", "-L", *settings, f"--prefspath={folder}/prefs", f"--{label}"]
        subprocess.run([*command, folder / label], check=True, capture_output=True)
    subprocess.run(["chown", "-R", "nobody", folder], check=True)
    workers = len(bench.cores)
    command = ["spamd", "-L", "-x", "-u", "nobody", "-s", "null", f"--listen=127.0.0.1:{SPAMD}"]
    command += [
        *settings,
        "--round-robin",
        f"--max-children={workers}",
        "--max-conn-per-child=9999",
    ]
    with bench.running(command, SPAMD):
        requests = [spamd_request(mail) for mail, _ in bench.checked]
        uvloop.run(ask_all(SPAMD, requests[:1], 1))  # It listens before it has read its rules.
        longer = bench._replace(size=bench.size._replace(seconds=3 * bench.size.seconds))
        return rate(longer, "SpamAssassin, spamd -L", SPAMD, requests)


def measure_rspamd(bench):
    (folder := bench.folder / "rspamd").mkdir()
    ports = {"port": HTTP, "controller": CONTROLLER, "redis": REDIS}
    (folder / "conf").write_text(RSPAMD.format(folder=folder, workers=len(bench.cores), **ports))
    subprocess.run(["chown", "-R", "_rspamd", folder], check=True)
    command = ["rspamd", "-f", "-u", "_rspamd", "-g", "_rspamd", "-c", folder / "conf"]
    command += [f"--var={name}={folder}" for name in ("DBDIR", "RUNDIR", "LOGDIR")]
    redis = ["redis-server", "--port", REDIS, "--bind", "127.0.0.1", "--save", ""]
    with bench.running(redis, REDIS), bench.running(command, CONTROLLER):
        lessons = [
            http_request("/learnspam" if is_spam else "/learnham", mail)
            for mail, is_spam in bench.taught
        ]
        uvloop.run(ask_all(CONTROLLER, lessons, 1))
        best, requests = http_rates(bench, "rspamd", "/checkv2")
        return best, uvloop.run(slowest_percent(requests, best / 2, 2 * bench.size.seconds))


@contextmanager
def despam(bench, workers):
    command = [sys.executable, "-m", "despam", "serve", "--store", bench.folder / "despam.db"]
    command += ["--http", HTTP, "--spamd", SPAMD, "--milter", MILTER]
    command += ["--workers", workers, "--token", TOKEN]
    with bench.running(command, SPAMD) as supervisor:
        uvloop.run(ask_all(SPAMD, [spamd_request(b"")], 1))
        yield [each for each in supervisor.children() if "--multiprocessing-fork" in each.cmdline()]


def measure_despam(bench, rspamd_rate):
    with SpamFilter(bench.folder / "despam.db") as site:
        site.learn_many((mail, "spam" if is_spam else "ham") for mail, is_spam in bench.taught)
    with despam(bench, len(bench.cores)):
        requests = [spamd_request(mail) for mail, _ in bench.checked]
        through_spamd = rate(bench, "despam, spamd", SPAMD, requests)
        rate(bench, "despam, milter", MILTER, [milter_request(mail) for mail, _ in bench.checked])
        over_http, requests = http_rates(bench, "despam, HTTP", "/v1/check")
        latencies = [
            uvloop.run(slowest_percent(requests, load / 2, 2 * bench.size.seconds))
            for load in (rspamd_rate, over_http)
        ]
    return through_spamd, over_http, latencies


def measure_memory(bench):
    """One worker's resident megabytes, after each quarter of the mails."""
    requests = cycle(http_request("/v1/check", mail, "keep-alive") for mail, _ in bench.checked)
    megabytes = []
    with despam(bench, 1) as [worker]:
        for _ in range(4):
            quarter = islice(requests, bench.size.memory_mails // 4)
            uvloop.run(ask_all(HTTP, quarter, CLIENTS_A_WORKER))
            megabytes.append(worker.memory_info().rss / 1e6)
    return megabytes


def measure_crowd(bench):
    """Requests, failures, acknowledged lessons, and those missing once the workers are killed."""
    requests = [
        http_request(f"{path}user=crowd", mail, "keep-alive")
        for mail, is_spam in bench.checked[: CROWD * bench.size.lessons_a_client]
        for path in ("/v1/check?", f"/v1/learn?label={'spam' if is_spam else 'ham'}&")
    ]
    with despam(bench, max(2, len(bench.cores))) as workers:
        replies = uvloop.run(ask_all(HTTP, requests, CROWD))
        for worker in workers:
            worker.kill()
    failed = sum(not reply.startswith(b"HTTP/1.1 200") for reply in replies)
    acknowledged = {
        identity(parse(mail)).hex()
        for (mail, _), reply in zip(bench.checked, replies[1::2], strict=False)
        if reply.startswith(b"HTTP/1.1 200")
    }
    with SpamFilter(bench.folder / "despam.db", "crowd") as crowd:
        stored = {example.id for example in crowd.examples(len(requests))}
    return len(replies), failed, len(acknowledged), len(acknowledged - stored)


def measure(bench):
    print(f"Workers: {len(bench.cores)}. Mails taught: {len(bench.taught):,}.\n")
    print("| Server | Mails a second | Mails sent | Right verdicts |\n|---|---|---|---|")
    spamassassin = measure_spamassassin(bench)
    rspamd, rspamd_latency = measure_rspamd(bench)
    through_spamd, over_http, latencies = measure_despam(bench, rspamd)
    megabytes = " → ".join(f"{each:.0f}" for each in measure_memory(bench))
    requests, failed, lessons, lost = measure_crowd(bench)

    def versus(name, ours, theirs, must, aim):
        return name, f"{ours:,.1f}", f"{theirs:,.1f}", f"{ours / theirs:.2f}x", must, aim

    latency = "99th-percentile ms, {} at half of {} rate"
    memory = f"MB of a worker, by quarter of {bench.size.memory_mails:,} mails"
    crowd = f"{failed} of {requests:,}; {lost} of {lessons:,}"
    rows = [
        versus("Mails a second, spamd; SpamAssassin", through_spamd, spamassassin, "50x", "200x"),
        versus("Mails a second, HTTP; rspamd", over_http, rspamd, "2x", "5x"),
        versus(latency.format("both", "rspamd's"), latencies[0], rspamd_latency, "1x", "0.5x"),
        versus(latency.format("each", "its own"), latencies[1], rspamd_latency, "1x", "0.5x"),
        (memory, megabytes, "", "", "200, flat", "100"),
        (f"Failed requests; lost lessons, of {CROWD} clients", crowd, "", "", "none", "none"),
    ]
    print("\n| Measure | despam | Peer | Ratio | Must | Aim |\n|---|---|---|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


def main():
    parser = corpora.parser(__doc__)
    parser.add_argument("--small", action="store_true", help="only to see that it runs")
    arguments = parser.parse_args()
    if os.environ.get(ISOLATED) != str(os.getpid()):
        os.environ[ISOLATED] = str(os.getpid())
        os.execvp("unshare", ["unshare", "--net", *sys.orig_argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    size = Size(100, 1, 2000, 1) if arguments.small else Size(1000, 8, 100_000, 5)
    mails = corpora.mails(arguments.data, "spamassassin-2003")
    random.Random(0).shuffle(mails)
    gc.freeze()  # The client's own pauses would count as the servers' latency.
    cores = sorted(os.sched_getaffinity(0))
    half = max(len(cores) // 2, 1)
    os.sched_setaffinity(0, cores[half:] or cores)
    with TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        measure(Bench(size, folder, cores[:half], mails[: size.taught], mails[size.taught :]))


if __name__ == "__main__":
    main()
