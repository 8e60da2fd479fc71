"""Tells how unlike a layer's spam a message is.

A layer only knows the kinds of message that it was taught. Old corpora have no wanted receipts or
one-time codes, so their margins put these on the side of spam. Such messages give themselves away
by their many features that no taught spam had.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from despam.models.base import Scores
from despam.models.online.features import CELLS, SLOTS, Features, Slots
from despam.models.online.table import Table
from despam.models.online.weights import spam_counts

# Slots are hashes, so the lowest are a fair sample. A text has fewer features to spare.
_SAMPLED_OF_TABLE = SLOTS // 16
_SAMPLED_OF_MESSAGE = (SLOTS // 2, SLOTS // 8)  # By is_mail.
_TEXTS_PER_MAIL = 5  # By their features.
_LEAST_VISIBLE = 0.2


class SeenSpam(NamedTuple):
    """What a table's counts say of its spam as a whole."""

    usual_novelty: float  # The share of features seen only once (Good and Turing).
    filled: float  # The share of slots that any has set.

    @classmethod
    def of(cls, table: Table) -> Self:
        counts = spam_counts(table.lowest(_SAMPLED_OF_TABLE))
        usual = (np.count_nonzero(counts == 1) + 1) / (int(counts.sum()) + 1)
        return cls(float(usual), float(np.count_nonzero(counts) / _SAMPLED_OF_TABLE))

    def visible_in_texts(self, texts: int, mails: int) -> float:
        """How much of a text's novelty shows. Mail hides some by its words, and more by chance."""
        of_mail = _TEXTS_PER_MAIL * mails / (_TEXTS_PER_MAIL * mails + texts)
        return max((1 - self.filled * of_mail) ** 2, _LEAST_VISIBLE)


def novelty(features: Features, is_in_spam: Callable[[Slots], NDArray[np.bool_]]) -> Scores:
    """For each message, the share of its features that no spam had."""
    sampled = features.slots.searchsorted(_SAMPLED_OF_MESSAGE[features.is_mail])
    is_new = ~is_in_spam(features.slots[:sampled])
    rows = features.cells[:sampled] // CELLS
    counts = np.bincount(2 * rows + is_new, minlength=2 * len(features.messages))
    shares: Scores = counts[1::2] / np.maximum(counts[::2] + counts[1::2], 1)
    return shares
