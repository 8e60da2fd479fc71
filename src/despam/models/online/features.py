"""Turns messages into hashed binary features, a batch at a time.

A feature is one 32-bit key: its slot in the table of weights, its message's row in the batch, and
its cell. A cell is a field of the message or a stretch of its text. One sort of the keys removes
repeats and leaves each feature in the cell where it first occurs, so that every opening of a text
can be scored as if the rest were not there.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.groups import in_groups
from despam.message import Message
from despam.message.letters import Kind
from despam.models.online.folding import PADDING, Folded, differences, fold
from despam.models.online.hashing import MIXER, Hashes, n_grams, name_hash, pairs

SLOTS = 1 << 20
ROWS = CELLS = 64
ENVELOPE, SUBJECT, SIGNALS, TEXT = range(4)  # The text has this cell and all that follow.

MAX_CHARACTERS = 2000  # Of a text. Reading more, or more of a header, ranks hardly better.
_MAX_SUBJECT = 200
_MAX_HEADER = 900

_FILLER = re.compile("[\u00ad\u034f\u200b-\u200f\u2060-\u2064\ufeff]+")
_SLOT_BITS = np.uint32(0xFFFFF000)
_TAGS = np.arange(ROWS * CELLS, dtype=np.uint32).reshape(ROWS, CELLS)
CELL_ENDS = np.geomspace(32, MAX_CHARACTERS + _MAX_SUBJECT + 8, CELLS - TEXT).round().astype(int)
_SUBJECT_WEIGHT = 0.6
_SIGNAL_WEIGHT = 0.25


@dataclass(slots=True)
class Features:
    """The features of up to `ROWS` messages, which are all mails or all texts."""

    messages: Sequence[Message]
    texts: list[str]  # What was read of each, its subject included.
    slots: NDArray[np.intp]
    cells: NDArray[np.intp]  # Of each feature, as row * CELLS + cell.
    values: NDArray[np.float64]  # Of a feature in each row and cell: a field has length 1.
    read: NDArray[np.int64]  # In each row, the symbols of text up to the end of each text cell.
    words: Hashes  # Those made of letters, in order.
    word_rows: NDArray[np.intp]
    spaced_letters: NDArray[np.intp]
    is_unspaced: NDArray[np.bool_]  # Whether each word is a character of a script such as Chinese.

    @property
    def is_mail(self) -> bool:
        return self.messages[0].is_mail

    def sums(self, weights: NDArray[Any]) -> NDArray[np.float64]:
        """Add up a weight for each feature, by row and cell."""
        sums = np.bincount(self.cells, weights, self.values.size)
        return sums.astype(np.float64, copy=False).reshape(self.values.shape)

    def openings(self, sums: NDArray[np.float64]) -> NDArray[np.float64]:
        """The weighted sum of each opening of each text. The last one is the whole text."""
        opening_sums: NDArray[np.float64] = sums[:, TEXT:].cumsum(axis=1) / np.sqrt(self.read)
        return opening_sums

    def by_row(self) -> "Vectors":
        keys = np.sort((self.cells << 20 | self.slots).astype(np.uint32))
        cells = keys >> 20
        return Vectors(
            slots=(keys & SLOTS - 1).view(np.int32),
            values=self.values.astype(np.float32).take(cells),
            bounds=cells.searchsorted(np.arange(len(self.messages) + 1, dtype=np.uint32) * CELLS),
        )


class Vectors(NamedTuple):
    """The features of a batch, in order of row: row `i` lies from `bounds[i]` to the next."""

    slots: NDArray[np.int32]
    values: NDArray[np.float32]
    bounds: NDArray[np.intp]

    def spread(self, of_rows: NDArray[Any]) -> NDArray[Any]:
        """For each feature, its row's item."""
        return np.repeat(of_rows, differences(self.bounds))


def extract(message: Message) -> Message:
    """The bounded part of a message that has all its features."""
    return replace(
        message,
        text=_bounded(message.text),
        subject=_bounded(message.subject, _MAX_SUBJECT),
        header=message.header[-_MAX_HEADER:],
        authentication=(),
    )


def in_batches(
    messages: Sequence[Message], with_envelope: bool = True
) -> Iterator[tuple[list[int], Features]]:
    """The features of all the messages, each batch with the positions of its messages."""
    for is_mail in (False, True):
        positions = [at for at, message in enumerate(messages) if message.is_mail == is_mail]
        for rows in in_groups(positions, ROWS):
            yield rows, _features([messages[row] for row in rows], with_envelope)


def _features(messages: Sequence[Message], with_envelope: bool) -> Features:
    count, is_mail = len(messages), messages[0].is_mail
    values = np.zeros((count, CELLS))
    texts = [_bounded(message.text) for message in messages]
    keys = []
    if is_mail:
        subjects = [_bounded(message.subject, _MAX_SUBJECT) for message in messages]
        texts = [f"{subject} {text}" for subject, text in zip(subjects, texts, strict=True)]
        keys += [_subject_keys(subjects, values), _signal_keys(messages, values)]
        if with_envelope:
            keys.append(_envelope_keys(messages, values))
    text = fold(texts)
    read = np.minimum(differences(text.bounds)[:, None], CELL_ENDS)
    values[:, TEXT:] = 1 / np.sqrt(read[:, -1:])
    cell_lengths = read.copy()
    cell_lengths[:, 1:] -= read[:, :-1]
    tags = _TAGS[:count, TEXT:].repeat(cell_lengths.ravel())
    keys += [_keys(hashes[PADDING:], tags) for hashes in _text_n_grams(text, is_mail)]

    words, starts = _words(text)
    word_tags = tags[starts[1:] - PADDING]
    keys += [_keys(hashes, word_tags) for hashes in (words[1:], pairs(words))]
    word_kinds = text.kinds[starts[1:]]
    of_letters = np.flatnonzero(word_kinds >= Kind.LOWER.value)

    distinct = _distinct(np.concatenate(keys))
    return Features(
        messages,
        texts,
        slots=(distinct >> 12).astype(np.intp),
        cells=(distinct & ~_SLOT_BITS).astype(np.intp),
        values=values,
        read=read,
        words=words[1:][of_letters],
        word_rows=(word_tags[of_letters] // CELLS).astype(np.intp),
        spaced_letters=text.spaced_letters,
        is_unspaced=word_kinds[of_letters] == Kind.UNSPACED.value,
    )


def _bounded(text: str, limit: int = MAX_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    # Neither blank lines nor invisible characters may push the words out of reach.
    start = text[:limit]
    if start.count(" ") + start.count("\n") > limit // 2:
        text = " ".join(text.split(None, limit))
    if not start.isascii() and _FILLER.search(start, 0, limit // 4):
        text = _FILLER.sub("", text)
    return text[:limit]


def _text_n_grams(text: Folded, is_mail: bool) -> Iterator[Hashes]:
    if is_mail:
        yield from n_grams(text.symbols, (4,), "text")
        return
    # A short text has little else, so it gets more sizes, and its pattern of case and digits.
    yield from n_grams(text.symbols, (1, 2, 3, 4), "text")
    is_symbol = text.kinds == Kind.SYMBOL.value
    shapes = text.symbols * is_symbol + np.maximum(text.kinds, Kind.SPACE.value)
    yield from n_grams(shapes, (3, 5), "shape")


def _words(text: Folded) -> tuple[Hashes, NDArray[np.intp]]:
    """Each word's hash and start. A symbol, a Chinese character or a text's end is a word too."""
    kinds = text.kinds
    is_joining = (kinds >= Kind.DIGIT.value) & (kinds <= Kind.UPPER.value)
    continues = kinds == Kind.BREAK.value
    continues[1:] &= continues[:-1]
    continues[1:] |= is_joining[1:] & is_joining[:-1]
    continues[0] = False
    [starts] = ((kinds != Kind.SPACE.value) & ~continues).nonzero()
    # Each letter is mixed with the one before it, so that their order counts.
    mixed = np.zeros_like(text.symbols)
    np.multiply(text.symbols[:-1] >> 3, continues[1:], out=mixed[1:])
    mixed ^= MIXER
    mixed *= text.symbols
    mixed *= kinds > Kind.SPACE.value
    sums = mixed.cumsum(dtype=np.uint32)
    return differences(sums.take(np.append(starts, len(sums)) - 1, mode="clip")), starts


def _subject_keys(subjects: list[str], values: NDArray[np.float64]) -> Hashes:
    subject = fold(subjects)
    lengths = differences(subject.bounds)
    values[:, SUBJECT] = _SUBJECT_WEIGHT / np.sqrt(lengths)
    hashes = next(n_grams(subject.symbols, (3,), "subject"))[PADDING:]
    return _keys(hashes, np.repeat(_TAGS[: len(subjects), SUBJECT], lengths))


def _signal_keys(mails: Sequence[Message], values: NDArray[np.float64]) -> Hashes:
    values[:, SIGNALS] = _SIGNAL_WEIGHT
    keys = [
        name_hash(signal) & 0xFFFFF000 | row * CELLS + SIGNALS
        for row, mail in enumerate(mails)
        for signal in mail.signals
    ]
    return np.array(keys, np.uint32)


def _envelope_keys(mails: Sequence[Message], values: NDArray[np.float64]) -> Hashes:
    """Byte 4-grams of the sender, the link hosts, the attachments and the header's older end."""
    envelopes = [_envelope(mail).encode() for mail in mails]
    lengths = np.array([len(envelope) for envelope in envelopes])
    values[:, ENVELOPE] = 1 / np.sqrt(np.maximum(lengths, 100))
    joined = b"".join([b"   ", *envelopes])
    grams: Hashes = np.ndarray(len(joined) - 3, "<u4", joined, strides=(1,))
    return _keys(grams * MIXER, np.repeat(_TAGS[: len(mails), ENVELOPE], lengths))


def _envelope(mail: Message) -> str:
    hosts = " ".join([host for host, _ in mail.links])
    return (
        f"{mail.sender_name} <{mail.sender}> {mail.reply_to} {mail.message_id} {mail.date[-12:]} "
        f"{' '.join(mail.signers + mail.attachments)} {hosts}{mail.header[-_MAX_HEADER:]}   "
    )


def _keys(hashes: NDArray[Any], tags: Hashes) -> Hashes:
    keys: Hashes = hashes & _SLOT_BITS
    keys |= tags
    return keys


def _distinct(keys: Hashes) -> Hashes:
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.greater_equal(keys[1:] ^ keys[:-1], CELLS, out=is_first[1:])
    return keys.compress(is_first)
