"""Bounds how much of a message the model reads, which is also all that a store keeps of it."""

import re

from despam.message import Message

MAX_CHARACTERS = 2000  # Of a text. Reading more, or more of a header, ranks hardly better.
MAX_SUBJECT = 200
MAX_HEADER = 900

_FILLER = re.compile("[\u00ad\u034f\u200b-\u200f\u2060-\u2064\ufeff]+")
_SAMPLING_STEP = 17


def extract(message: Message) -> Message:
    """The bounded part of a message that has all its features."""
    kept = message.copy()
    kept.text = bounded(message.text)
    kept.subject = bounded(message.subject, MAX_SUBJECT)
    kept.header = message.header[-MAX_HEADER:]
    kept.authentication = ()
    return kept


def bounded(text: str, limit: int = MAX_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    # Neither blank lines nor invisible characters may push the words out of reach.
    sample = text[:limit:_SAMPLING_STEP]
    if sample.count(" ") + sample.count("\n") > len(sample) // 2:
        text = " ".join(text.split(None, limit))
    if not text.isascii() and _FILLER.search(text, 0, limit // 4):
        text = _FILLER.sub("", text)
    return text[:limit]
