"""Tells how unlike a layer's spam a message is.

A layer only knows the kinds of message that it was taught. Old corpora have no wanted receipts or
one-time codes, so their margins put these on the side of spam. Such messages give themselves away
by their many features that no taught spam had.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from despam.models.base import Scores
from despam.models.online.features import CELLS, SLOTS, Features, Slots
from despam.models.online.table import Table
from despam.models.online.weights import spam_counts

# Slots are hashes, so the lowest are a fair sample. A text has fewer features to spare.
_SAMPLED_OF_TABLE = SLOTS // 16
_SAMPLED_OF_MESSAGE = (SLOTS // 2, SLOTS // 8)  # By is_mail.


def usual_novelty(table: Table) -> float:
    """What to expect of the next spam: the share of features seen only once (Good and Turing)."""
    counts = spam_counts(table.lowest(_SAMPLED_OF_TABLE))
    return (np.count_nonzero(counts == 1) + 1) / (int(counts.sum()) + 1)


def novelty(features: Features, is_in_spam: Callable[[Slots], NDArray[np.bool_]]) -> Scores:
    """For each message, the share of its features that no spam had."""
    sampled = features.slots.searchsorted(_SAMPLED_OF_MESSAGE[features.is_mail])
    is_new = ~is_in_spam(features.slots[:sampled])
    rows = features.cells[:sampled] // CELLS
    counts = np.bincount(2 * rows + is_new, minlength=2 * len(features.messages))
    shares: Scores = counts[1::2] / np.maximum(counts[::2] + counts[1::2], 1)
    return shares
