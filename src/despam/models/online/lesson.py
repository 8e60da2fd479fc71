"""Works out how learning and forgetting change a layer, and leaves the layer as it is.

A layer is a sum of steps, each a fixed-point amount of one example's features. The amounts are
solved over the new examples and a replayed sample of earlier ones.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.message import Message
from despam.models.online.descent import Row, descend
from despam.models.online.extract import MAX_CHARACTERS
from despam.models.online.features import Vectors, in_batches
from despam.models.online.fingerprints import BANDS, fingerprints
from despam.models.online.hashing import Hashes
from despam.models.online.layer import Layer
from despam.models.online.sparse import Amounts, Sparse
from despam.models.online.weights import HAM_UNIT, ONE, SPAM_UNIT, WEIGHT_UNIT, unpack

MOST_CORRECTIONS = 20  # More examples at once are a corpus, not a person's corrections.

_REPLAYS_PER_EXAMPLE = 8  # Of each class.
_MOST_REPLAYS = 1000
_FEATURES_AT_ONCE = 25_000_000  # They take 12 bytes each while they are learned.


@dataclass(slots=True)
class Taught:
    """An example in a layer."""

    message: Message
    is_spam: bool
    identity: bytes = b""
    amount: int = 0  # The sum of the steps on it.
    vote: int = 0  # What it adds to its fingerprints, if it was a correction.


class Step(NamedTuple):
    example: Taught
    cause: bytes  # The identity of the example whose lesson made the step.
    amount: int


# Given a new example and a number, up to that many earlier examples of each class that have steps.
Recall = Callable[[Taught, int], list[Taught]]


class _Batch(NamedTuple):
    positions: list[int]
    vectors: Vectors
    is_spam: NDArray[np.bool_]

    def count_units(self) -> Amounts:
        return self.vectors.spread(np.where(self.is_spam, SPAM_UNIT, HAM_UNIT))


class Lesson:
    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self.change = Layer()

    def learn(
        self, examples: Sequence[Taught], recall: Recall
    ) -> Iterator[tuple[Sequence[Taught], list[Step]]]:
        """Yield each portion of the new examples with its steps, to be kept for `recall`."""
        if len(examples) <= MOST_CORRECTIONS:
            self._vote(examples)
        for portion in _portions(examples):
            yield portion, self._learn(portion, recall)

    def forget(self, examples: Sequence[Taught], steps: Sequence[Step]) -> None:
        """Take out the examples, and the steps that are on them or that they caused."""
        self._repeat(examples, steps, -1)

    def restore(self, examples: Sequence[Taught], steps: Sequence[Step]) -> None:
        """Put in examples and steps that were worked out before."""
        self._repeat(examples, steps, 1)

    def _repeat(self, examples: Sequence[Taught], steps: Sequence[Step], sign: int) -> None:
        for batch in _batches(examples):
            self._count(batch, sign)
        self._tally(examples, sign)
        amounts = sign * np.array([step.amount for step in steps], np.int64)
        for batch in _batches([step.example for step in steps]):
            self._step(batch, amounts)
        corrections = [example for example in examples if example.vote]
        self._add_votes(_fingerprints(corrections), [sign * each.vote for each in corrections])

    def _learn(self, examples: Sequence[Taught], recall: Recall) -> list[Step]:
        batches = list(_batches(examples))
        self.change.table.expect(sum(len(batch.vectors.slots) for batch in batches))
        for batch in batches:
            self._count(batch, 1)
        self._tally(examples, 1)
        rows = self._rows(batches)
        causes = [example for example, row in zip(examples, rows, strict=True) if row.margin < 1]
        if not causes:
            return []
        replays = recall(causes[0], min(_REPLAYS_PER_EXAMPLE * len(causes), _MOST_REPLAYS))
        replayed = list(_batches(replays))
        everyone = [*examples, *replays]
        solved = descend(rows + self._rows(replayed), [each.amount / ONE for each in everyone])
        amounts = np.rint(np.array(solved) * ONE).astype(np.int64)
        for batch in batches:
            self._step(batch, amounts)
        for batch in replayed:
            self._step(batch, amounts[len(examples) :])
        blamed = [*examples, *(causes[at % len(causes)] for at in range(len(replays)))]
        steps = [
            Step(example, cause.identity, amount)
            for example, cause, amount in zip(everyone, blamed, amounts.tolist(), strict=True)
            if amount
        ]
        for step in steps:
            step.example.amount += step.amount
        return steps

    def _rows(self, batches: list[_Batch]) -> list[Row]:
        hams, spams = (self._layer.counts + self.change.counts).sum(axis=0).tolist()
        rows: dict[int, Row] = {}
        for batch in batches:
            slots, values, bounds = batch.vectors
            # Leave the example out of its own counts, or its rare features would look telling.
            packed = self.change.table.take(slots) - batch.count_units()
            if self._layer:
                packed += self._layer.table.take(slots)
            weights, scales = unpack(packed, hams, spams)
            signed = values * batch.vectors.spread(np.where(batch.is_spam, 1, -1).astype("f4"))
            scaled = signed * scales
            margins = np.add.reduceat(signed * weights, bounds[:-1]).tolist()
            lengths = np.add.reduceat(signed * scaled, bounds[:-1]).tolist()
            for row, position in enumerate(batch.positions):
                own = slice(bounds[row], bounds[row + 1])
                rows[position] = Row(
                    slots[own], signed[own], scaled[own], margins[row], lengths[row]
                )
        return [rows[position] for position in range(len(rows))]

    def _count(self, batch: _Batch, sign: int) -> None:
        self.change.table.add_at(batch.vectors.slots, sign * batch.count_units())

    def _tally(self, examples: Sequence[Taught], sign: int) -> None:
        for example in examples:
            self.change.counts[int(example.message.is_mail), int(example.is_spam)] += sign

    def _step(self, batch: _Batch, amounts: Amounts) -> None:
        signed = batch.vectors.spread(np.where(batch.is_spam, 1, -1) * amounts[batch.positions])
        moved = np.flatnonzero(signed)
        changes = np.rint(signed[moved] * batch.vectors.values[moved]).astype(np.int64)
        self.change.table.add_at(batch.vectors.slots[moved], changes * WEIGHT_UNIT)

    def _vote(self, corrections: Sequence[Taught]) -> None:
        for correction, keys in zip(corrections, _fingerprints(corrections), strict=True):
            sign = 1 if correction.is_spam else -1
            standing = int(self._layer.votes.take(keys)[0] + self.change.votes.take(keys)[0])
            correction.vote = sign * max(1, 1 - sign * standing)  # The latest word holds.
            self._add_votes(keys[None], [correction.vote])

    def _add_votes(self, keys: Hashes, votes: list[int]) -> None:
        added = Sparse.of(keys.ravel(), np.repeat(votes, keys.shape[1]).astype(np.int64))
        self.change.votes = self.change.votes.plus(added)


def _portions(examples: Sequence[Taught]) -> list[Sequence[Taught]]:
    """Every portion takes from all of the examples, since a corpus is often sorted by label."""
    features = sum(
        min(len(each.message.text), MAX_CHARACTERS) * (1 if each.message.is_mail else 5)
        + len(each.message.header)
        for each in examples
    )
    count = min(len(examples), math.ceil((features + 1) / _FEATURES_AT_ONCE))
    return [examples[first::count] for first in range(count)]


def _batches(examples: Sequence[Taught]) -> Iterator[_Batch]:
    for positions, features in in_batches([example.message for example in examples]):
        is_spam = np.array([examples[position].is_spam for position in positions])
        yield _Batch(positions, features.by_row(), is_spam)


def _fingerprints(examples: Sequence[Taught]) -> Hashes:
    keys = np.empty((len(examples), 1 + BANDS), np.uint32)
    for positions, features in in_batches([each.message for each in examples], with_envelope=False):
        keys[positions] = fingerprints(features)
    return keys
