"""Turns messages into hashed binary features, a batch at a time.

A feature is one 32-bit key: its slot in the table of weights, its message's row in the batch, and
its cell. A cell is a field of the message or a stretch of its text. One sort of the keys removes
repeats and leaves each feature in the cell where it first occurs, so that every opening of a text
can be scored as if the rest were not there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.groups import in_groups
from despam.message import Message
from despam.message.letters import Kind
from despam.models.online.extract import MAX_CHARACTERS, MAX_HEADER, MAX_SUBJECT, bounded
from despam.models.online.folding import PADDING, Folded, differences, fold
from despam.models.online.hashing import MIXER, Hashes, n_grams, name_hash, pairs
from despam.models.online.words import Tokens, Words, find_tokens, words_among

SLOTS = 1 << 20
ROWS = CELLS = 64
ENVELOPE, SIGNALS, TEXT = range(3)  # The text has this cell and all that follow.
CELL_ENDS = np.geomspace(32, MAX_CHARACTERS + MAX_SUBJECT + 8, CELLS - TEXT).round().astype(int)

_SLOT_BITS = np.uint32(0xFFFFF000)
_TAGS = np.arange(ROWS * CELLS, dtype=np.uint32).reshape(ROWS, CELLS)
_INVERSE_ROOTS = np.arange(CELL_ENDS[-1] + 1).clip(1) ** -0.5
_SIGNAL_WEIGHT = 0.25

Slots = NDArray[np.intp]


@dataclass
class Features:
    """The features of up to `ROWS` messages, which are all mails or all texts."""

    messages: Sequence[Message]
    texts: list[str]  # What was read of each, its subject included.
    folded: Folded
    tokens: Tokens
    slots: Slots  # Ascending.
    cells: NDArray[np.intp]  # Of each feature, as row * CELLS + cell.
    values: NDArray[np.float64]  # Of a feature in each row and cell: a field has length 1.
    read: NDArray[np.int64]  # In each row, the symbols of text up to the end of each text cell.

    @cached_property
    def words(self) -> Words:
        return words_among(self.tokens, self.folded)

    @property
    def is_mail(self) -> bool:
        return self.messages[0].is_mail

    def sums(self, weights: NDArray[Any]) -> NDArray[np.float64]:
        """Add up a weight for each feature, by row and cell."""
        sums = np.zeros(self.values.size, np.float32)
        # Twice as fast as bincount, but only with the very same dtype, which pickling loses.
        np.add.at(sums, self.cells, weights.astype(sums.dtype, copy=False).view(sums.dtype))
        return sums.astype(np.float64).reshape(self.values.shape)

    def openings(self, sums: NDArray[np.float64]) -> NDArray[np.float64]:
        """The weighted sum of each opening of each text. The last one is the whole text."""
        opening_sums: NDArray[np.float64] = sums[:, TEXT:].cumsum(axis=1)
        opening_sums *= _INVERSE_ROOTS.take(self.read, mode="wrap")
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
    keys = []
    if is_mail:
        texts = [f"{bounded(mail.subject, MAX_SUBJECT)} {bounded(mail.text)}" for mail in messages]
        keys.append(_signal_keys(messages, values))
        if with_envelope:
            keys.append(_envelope_keys(messages, values))
    else:
        texts = [bounded(message.text) for message in messages]
    text = fold(texts)
    read = np.minimum(differences(text.bounds)[:, None], CELL_ENDS)
    values[:, TEXT:] = 1 / np.sqrt(read[:, -1:])
    cell_lengths = read.copy()
    cell_lengths[:, 1:] -= read[:, :-1]
    tags = _TAGS[:count, TEXT:].repeat(cell_lengths.ravel())
    keys += [_keys(hashes[PADDING:], tags) for hashes in _text_n_grams(text, is_mail)]

    tokens = find_tokens(text)
    token_tags = tags.take(tokens.starts[1:] - PADDING)
    keys += [_keys(hashes, token_tags) for hashes in (tokens.hashes[1:], pairs(tokens.hashes))]

    cells = _distinct(np.concatenate(keys)).astype(np.intp)
    slots = cells >> 12
    cells &= ROWS * CELLS - 1
    return Features(messages, texts, text, tokens, slots, cells, values, read)


def _text_n_grams(text: Folded, is_mail: bool) -> Iterator[Hashes]:
    if is_mail:
        yield from n_grams(text.symbols, (4,), "text")
        return
    # A short text has little else, so it gets more sizes, and its pattern of case and digits.
    yield from n_grams(text.symbols, (1, 2, 3, 4), "text")
    is_symbol = text.kinds == Kind.SYMBOL.value
    shapes = text.symbols * is_symbol + text.kinds.clip(Kind.SPACE.value, Kind.SYLLABLE.value)
    yield from n_grams(shapes, (3, 5), "shape")


@lru_cache(256)
def slot_of(signal: str) -> int:
    return name_hash(signal) >> 12


def _signal_keys(mails: Sequence[Message], values: NDArray[np.float64]) -> Hashes:
    values[:, SIGNALS] = _SIGNAL_WEIGHT
    keys = [
        slot_of(signal) << 12 | row * CELLS + SIGNALS
        for row, mail in enumerate(mails)
        for signal in mail.signals
    ]
    return np.array(keys, np.uint32)


def _envelope_keys(mails: Sequence[Message], values: NDArray[np.float64]) -> Hashes:
    """Byte 4-grams of the subject, sender, link hosts, attachments and the end of the header."""
    envelopes = [_envelope(mail).encode() for mail in mails]
    lengths = np.array([len(envelope) for envelope in envelopes])
    values[:, ENVELOPE] = 1 / np.sqrt(np.maximum(lengths, 100))
    joined = b"".join([b"   ", *envelopes])
    grams: Hashes = np.ndarray(len(joined) - 3, "<u4", joined, strides=(1,))
    return _keys(grams * MIXER, np.repeat(_TAGS[: len(mails), ENVELOPE], lengths))


def _envelope(mail: Message) -> str:
    hosts = " ".join([host for host, _ in mail.links]) if mail.links else ""
    subject = bounded(mail.subject, MAX_SUBJECT)
    return (
        f"{subject} {mail.sender_name} <{mail.sender}> {mail.reply_to} {mail.message_id} "
        f"{mail.date[-12:]} {' '.join(mail.signers + mail.attachments)} {hosts}"
        f"{mail.header[-MAX_HEADER:]}   "
    )


def _keys(hashes: NDArray[Any], tags: Hashes) -> Hashes:
    keys: Hashes = hashes & _SLOT_BITS
    keys |= tags
    return keys


def _distinct(keys: Hashes) -> Hashes:
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.greater_equal(keys[1:] ^ keys[:-1], CELLS, out=is_first[1:])
    return keys.take(is_first.nonzero()[0], mode="wrap")
