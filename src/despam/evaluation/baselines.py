"""Two models that read no word. If they do well, the corpus is easy, not the models good."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from despam.message import Message
from despam.models.base import IsSpam, Scores

_BINS = 96
_BINS_A_DOUBLING = 4


class Majority:
    """Gives every message the odds of spam in training."""

    name: ClassVar[str] = "majority class"

    def __init__(self) -> None:
        self._counts = np.zeros((2, _BINS))

    def fit(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        self._counts[:] = 0
        self.learn(messages, is_spam)

    def learn(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        np.add.at(self._counts, (is_spam.astype(int), self._bins(messages)), 1)

    def score(self, messages: Sequence[Message]) -> Scores:
        # Two imagined examples, in the shares of the whole, speak for a bin that has none.
        totals = self._counts.sum(axis=1, keepdims=True) + 1
        ham, spam = self._counts[:, self._bins(messages)] + 2 * totals / totals.sum()
        scores: Scores = np.log(spam / ham)
        return scores

    def _bins(self, messages: Sequence[Message]) -> NDArray[np.intp]:
        return np.zeros(len(messages), np.intp)


class Length(Majority):
    """Gives a message the odds of spam among the training messages of about its length."""

    name = "length alone"

    def _bins(self, messages: Sequence[Message]) -> NDArray[np.intp]:
        doublings = np.log2([len(message.content) + 1 for message in messages])
        bins: NDArray[np.intp] = (_BINS_A_DOUBLING * doublings).astype(np.intp)
        return bins.clip(max=_BINS - 1)


BASELINES = {baseline.name: baseline for baseline in (Majority, Length)}
