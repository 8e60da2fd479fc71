"""What a layer knows of one feature, packed in one whole number, and the weight that follows.

From the top: 24 bits for the margin learner's weight, in fixed point, then 20 bits each for the
spam and the ham that had the feature. Packed numbers add up field by field, so that learning and
forgetting are both sums.

The counts give Bayes's log-ratio, which scales the learner's weight when it is read. A feature that
proves telling thus gains in every earlier step too, and a step stays one number, easy to undo.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.models.online.sparse import Amounts

Floats = NDArray[np.floating[Any]]

MAX_COUNT = (1 << 20) - 1
ONE = 1 << 12  # The fixed-point form of a weight of 1.
WEIGHT_UNIT, SPAM_UNIT, HAM_UNIT = 1 << 40, 1 << 20, 1

_ENOUGH = 50  # Examples of the smaller class, however large the other is.
_PSEUDOCOUNT = 0.5
_LEAST_SCALE = 0.5
_BAYES_WEIGHT = 0.004


class Unpacked(NamedTuple):
    weights: Floats
    scales: Floats  # How much a step on the feature changes its weight.


def unpack(packed: Amounts, hams: int, spams: int) -> Unpacked:
    size = _common_size(hams, spams)
    in_spam = spam_counts(packed).astype(np.float32) * (size / max(spams, 1))
    in_ham = ham_counts(packed).astype(np.float32) * (size / max(hams, 1))
    log_ratios = np.log((in_spam + _PSEUDOCOUNT) / (in_ham + _PSEUDOCOUNT))
    scales = np.abs(log_ratios) + _LEAST_SCALE
    learned = (packed >> 40).astype(np.float32) / ONE
    return Unpacked(learned * scales + _BAYES_WEIGHT * log_ratios, scales)


def spam_counts(packed: Amounts) -> Amounts:
    return packed >> 20 & MAX_COUNT


def ham_counts(packed: Amounts) -> Amounts:
    return packed & MAX_COUNT


def _common_size(hams: int, spams: int) -> float:
    """Both classes are counted as if of this size: about the smaller one's, if that is trusted.

    After hundreds of spam, the first ham must not make every word that it lacks look telling.
    """
    fewer, more = sorted((hams, spams))
    if not fewer:
        return 0.0
    trust = min(1.0, fewer / min(more / 2, _ENOUGH)) ** 3
    return trust * 2 * fewer * more / (fewer + more)
