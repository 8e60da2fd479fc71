"""Seeded, model-written mail of two kinds that a filter soon tells apart."""

import random
from itertools import count

from despam import SpamFilter

_WORDS = {
    "ham": "meeting agenda minutes budget review draft lunch thursday garden project notes thanks "
    "attached report schedule colleague library question weekend holiday chapter figures",
    "spam": "winner prize casino jackpot bonus claim million lottery free cash urgent offer "
    "guaranteed pills cheap credit bitcoin reward selected act instantly deposit",
}
_serials = count()


def mail(kind, subject=None, text=None):
    serial = next(_serials)
    words = random.Random(serial).choices(_WORDS[kind].split(), k=44)
    domain = "example.org" if kind == "ham" else "prizes.example"
    return (
        f"Received: from mx.{domain} by mail.example.org id {serial}\n"
        f"From: {words[0]}@{domain}\nMessage-ID: <{serial}@{domain}>\n"
        f"Subject: {subject or ' '.join(words[1:4])}\n\n{text or ' '.join(words[4:])}\n"
    ).encode()


def mails(kind, number):
    return [mail(kind) for _ in range(number)]


def taught():
    """How many spam and how many ham the store holds."""
    with SpamFilter() as spam_filter:
        status = spam_filter.status()
    return status.spam, status.ham
