"""Runs `despam imap` against a real Dovecot on loopback, on mail from spamassassin-2003.

    python -m benchmarks.imap

It needs Debian's dovecot-imapd. Every run is the real command in a new process, with its start
included, and without the starter, which has seen this corpus. The download that it is compared
with is a new process too, which fetches the same inbox with IMAPClient and keeps nothing.
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from benchmarks.slow_link import MEGABITS, slow_link
from despam import SpamFilter, read_corpus
from tests.imap.dovecot import PASSWORD, Dovecot

DOWNLOAD = """
import os, sys
from imapclient import IMAPClient
with IMAPClient("127.0.0.1", int(sys.argv[1]), ssl=False) as client:
    client.plain_login(sys.argv[2], os.environ["DESPAM_IMAP_PASSWORD"])
    client.select_folder("INBOX", readonly=True)
    uids = client.search()
    for start in range(0, len(uids), 500):
        client.fetch(uids[start : start + 500], ["BODY.PEEK[]"])
"""
_serials = count()


def delivered(raw):
    """A new delivery of the mail, without its mbox From line."""
    mail = raw.partition(b"\n")[2] if raw.startswith(b"From ") else raw
    return b"Received: by mail.example.org id %d\n%b" % (next(_serials), mail)


def labelled(examples, label):
    return [delivered(each.message) for each in examples if each.label == label]


def timed(command):
    start = perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return perf_counter() - start, done


class User:
    """Someone with a store of their own, who has sorted `history` into Junk and Archive."""

    def __init__(self, server, scratch, history, port=None):
        self.mailbox, self.port = server.new_mailbox(), port or server.port
        self.store = f"{scratch}/{self.mailbox.user}/store.db"
        for folder, label in (("Junk", "spam"), ("Archive", "ham")):
            self.mailbox.fill(folder, labelled(history, label), "S", days_old=30)
            self.index(folder)

    def command(self, *arguments):
        return [sys.executable, "-m", "despam", *arguments, "--no-starter", "--store", self.store]

    def make_pass(self):
        url = f"imap://{self.mailbox.user}@127.0.0.1:{self.port}"
        return timed(self.command("imap", url, "--once"))

    def surest_spam(self, examples):
        with SpamFilter(self.store, starter=False) as spam_filter:
            return sorted(labelled(examples, "spam"), key=lambda raw: -spam_filter.check(raw).score)

    def index(self, folder):
        """Have Dovecot index new files now, so that no timed run pays for it."""
        with self.mailbox.connect() as client:
            client.select_folder(folder)

    def download(self):
        return timed([sys.executable, "-c", DOWNLOAD, str(self.port), self.mailbox.user])[0]


def show_use(user, later, scratch):
    spam, ham = labelled(later, "spam"), labelled(later, "ham")
    user.mailbox.fill("INBOX", spam + ham)
    _, done = user.make_pass()
    print("".join(f"> {line}\n" for line in done.stderr.splitlines()))
    junk = set(user.mailbox.mails("Junk"))
    print("| Later mail | Unread in the inbox | Moved to Junk |\n|---|---|---|")
    for label, mails in (("spam", spam), ("ham", ham)):
        moved = sum(mail.replace(b"\r\n", b"\n") in junk for mail in mails)
        print(f"| {label} | {len(mails):,} | {moved:,} ({moved / len(mails):.1%}) |")

    print("\n| Another client moves a spam | Its next copy, before | after | which ends in |")
    print("|---|---|---|---|")
    for source, target, is_in_junk in (("INBOX", "Junk", False), ("Junk", "INBOX", True)):
        mail = next((mail for mail in spam if (mail in junk) == is_in_junk), None)
        if mail is None:
            continue
        copy = Path(scratch, "copy.eml")
        copy.write_bytes(b"Message-ID: <next@example.org>\n" + delivered(mail))
        check = user.command("check", "--json", str(copy))
        before = json.loads(timed(check)[1].stdout)
        user.mailbox.move(mail, source, target)
        user.mailbox.deliver(copy.read_bytes())
        user.make_pass()
        after = json.loads(timed(check)[1].stdout)
        folder = "Junk" if copy.read_bytes() in user.mailbox.mails("Junk") else "INBOX"
        verdicts = (f"{each['label']} {each['probability']:.3f}" for each in (before, after))
        print(f"| from {source} to {target} | {' | '.join(verdicts)} | {folder} |")


def seconds_to_leave(user, spam):
    """From before the delivery until another client finds the inbox without it."""
    command = user.command("imap", user.mailbox.url)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as watcher, user.mailbox.connect() as client:
        try:
            next(line for line in watcher.stderr if line.startswith("Watching"))
            size = client.folder_status("INBOX")[b"MESSAGES"]
            for mail in spam:
                sleep(1)
                start = perf_counter()
                client.append("INBOX", delivered(mail))
                while client.folder_status("INBOX")[b"MESSAGES"] > size:
                    if perf_counter() - start > 60:
                        raise TimeoutError("the spam stayed in the inbox")
                    sleep(0.02)
                yield perf_counter() - start
        finally:
            watcher.kill()


def first_pass(user, later, size, has_learned):
    """Seconds to download `size` unread mails, and to make the first pass over them."""
    if has_learned:
        user.make_pass()
    user.mailbox.fill("INBOX", (delivered(each.message) for each in islice(cycle(later), size)))
    user.download()  # Once untimed, to fill Dovecot's caches for both.
    return user.download(), user.make_pass()[0]


def judging_alone(user, later, size):
    mails = [delivered(each.message) for each in islice(cycle(later), size)]
    with SpamFilter(user.store, starter=False) as spam_filter:
        start = perf_counter()
        spam_filter.check_many(mails)
        return perf_counter() - start


def quiet_passes(users, sizes):
    for user, size in zip(users, sizes, strict=True):
        mails = (b"Subject: Note %d\n\nSee you there.\n" % number for number in range(size))
        user.mailbox.fill("INBOX", mails, "S")
        user.index("INBOX")
        user.make_pass()
    sleep(2)  # Dovecot reads a maildir anew for as long as its last change is recent.
    rounds = [[user.make_pass()[0] for user in users] for _ in range(7)]
    return [median(seconds) for seconds in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--scale", type=float, default=1, help="Shrink the timed mailboxes.")
    arguments = parser.parse_args()
    os.environ["DESPAM_IMAP_PASSWORD"] = PASSWORD
    examples = list(read_corpus(arguments.data / "mail/spamassassin-2003.tar.xz"))
    history, later = examples[: len(examples) // 2], examples[len(examples) // 2 :]
    size, small, large = (round(each * arguments.scale) for each in (10_000, 1000, 100_000))

    with Dovecot() as server, TemporaryDirectory() as scratch, slow_link(server.port) as slow:
        user = User(server, scratch, history)
        show_use(user, later, scratch)
        waits = list(seconds_to_leave(user, user.surest_spam(later)[:8]))
        rows = [("New spam leaves the inbox, slowest of 8", f"{max(waits):.2f} s", "2 s")]
        for name, has_learned, port in (
            ("First pass", False, None),
            ("The same, once it has learned", True, None),
            (f"First pass at {MEGABITS} Mbit/s", False, slow),
        ):
            newcomer = User(server, scratch, history, port)
            download, ours = first_pass(newcomer, later, size, has_learned)
            result = f"{ours:.2f} s / {download:.2f} s = {ours / download:.2f}"
            rows.append((f"{name}: {size:,} unread / their download", result, "2"))
        rows.append(
            ("Judging them, with no server", f"{judging_alone(user, later, size):.2f} s", "")
        )
        few, many = quiet_passes([User(server, scratch, history) for _ in "12"], (small, large))
        result = f"{many:.2f} s / {few:.2f} s = {many / few:.2f}"
        rows.append((f"Nothing new: {large:,} mails / {small:,}, median of 7", result, "1"))
    print("\n| Measure | Result | Target |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
