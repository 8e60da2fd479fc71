"""Times every model through HTTP, spamd, milter and IMAP, beside the engine's own rate.

It needs every extra and Debian's dovecot-imapd. The models learn part of spamassassin-2003, and
are sent the newer and longer mails of lists-2019-26.
"""

import asyncio
import os
import random
import statistics
import sys
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from benchmarks import corpora
from benchmarks.growth import command, seconds
from benchmarks.imap import delivered
from benchmarks.serving_clients import (
    TOKEN,
    ask_all,
    http_request,
    milter_request,
    require_verdicts,
    running,
    spamd_request,
)
from despam import SpamFilter
from despam.models.file import save_model
from despam.models.registry import MODEL_NAMES
from despam.sklearn import SpamClassifier
from tests.imap.dovecot import PASSWORD, Dovecot

TAUGHT, USUAL_LOAD = 1000, 1000
SINGLES = 101  # Mails that are each timed alone.
CLIENTS = 16
SERVERS = {
    "HTTP": (18725, lambda mail: http_request("/v1/check", mail, "keep-alive")),
    "spamd": (18783, spamd_request),
    "milter": (18726, milter_request),
}


def milliseconds(seconds_for, mails, singles=SINGLES):
    """For each mail: the median one alone, of a usual load, and of ten times that."""
    seconds_for(mails[-USUAL_LOAD // 5 :])
    alone = statistics.median(seconds_for([each]) for each in mails[:singles])
    loads = (list(islice(cycle(mails), load)) for load in (USUAL_LOAD, 10 * USUAL_LOAD))
    return [1000 * alone, *(1000 * seconds_for(load) / len(load) for load in loads)]


def engine(model, mails):
    spam_filter = SpamFilter(":memory:", model=model)
    return milliseconds(lambda some: seconds(partial(spam_filter.check_many, some)), mails)


def server(name, mails):
    async def seconds_for(requests):
        start = time.perf_counter()
        replies = await ask_all(port, requests, min(CLIENTS, len(requests)))
        taken = time.perf_counter() - start
        require_verdicts(name, replies)
        return taken

    port, as_request = SERVERS[name]
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        return milliseconds(lambda some: runner.run(seconds_for(some)), [*map(as_request, mails)])


def imap(dovecot, options, mails):
    """A whole `despam imap --once` on a mailbox that it has not seen."""

    def seconds_for(some):
        mailbox = dovecot.new_mailbox()
        mailbox.fill("INBOX", map(delivered, some))
        mailbox.contents("INBOX")  # Dovecot indexes the files now.
        return command("imap", mailbox.url, "--once", *options)

    return milliseconds(seconds_for, mails, singles=3)


def measure(model, mails, dovecot):
    options = ["--model", model, "--store", model.with_suffix(".db")]
    serve = [sys.executable, "-m", "despam", "serve", *options, "--workers", 1, "--token", TOKEN]
    serve += [word for name, (port, _) in SERVERS.items() for word in (f"--{name.lower()}", port)]
    cores = sorted(os.sched_getaffinity(0))
    with running(serve, SERVERS["milter"][0], cores[:1], model.parent):
        served = [server(name, mails) for name in SERVERS]
    return [engine(model, mails), *served, imap(dovecot, options, mails)]


def main(data):
    os.environ["DESPAM_IMAP_PASSWORD"] = PASSWORD
    taught = random.Random(0).sample(corpora.mails(data, "spamassassin-2003"), TAUGHT)
    mails = [mail for mail, _ in corpora.mails(data, "lists-2019-26")]
    random.Random(0).shuffle(mails)
    heading = f"ms a mail, of 1, {USUAL_LOAD:,} and {10 * USUAL_LOAD:,}"
    print(f"| {heading} | `check_many` | {' | '.join(SERVERS)} | IMAP |\n{'|---' * 6}|")
    with Dovecot() as dovecot, TemporaryDirectory() as scratch:
        for name in MODEL_NAMES:
            model = Path(scratch, name)
            save_model(SpamClassifier(name).fit(*zip(*taught, strict=True)).model_, model)
            cells = (
                ", ".join(f"{each:.{0 if each > 100 else 2}f}" for each in by_load)
                for by_load in measure(model, mails, dovecot)
            )
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(corpora.parser(__doc__).parse_args().data)
