"""95% confidence intervals, in closed form.

Copies of a message, and a message that is tested in several splits, are not independent trials.
So an interval is as wide as the number of different groups among the tested messages makes it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.evaluation.duplicates import Groups
from despam.evaluation.measures import Confusion, share_above
from despam.models.base import IsSpam, Scores

_Z = 1.959964


class Interval(NamedTuple):
    low: float
    high: float


def confidence_intervals(scores: Scores, is_spam: IsSpam, groups: Groups) -> dict[str, Interval]:
    """Intervals for the measures of the same names, in their units."""

    def trials(among: NDArray[np.bool_]) -> int:
        return len(np.unique(groups[among]))

    confusion, is_flagged = Confusion.of(scores, is_spam), scores > 0
    # F1 is 2J / (1 + J), where J is a plain share: spam caught, among all that is spam or flagged.
    overlap = wilson(confusion.f1 / (2 - confusion.f1), trials(is_spam | is_flagged))
    misranked = _delong(scores[is_spam], scores[~is_spam], trials(is_spam), trials(~is_spam))
    return {
        "accuracy": wilson(confusion.accuracy, len(np.unique(groups))),
        "precision": wilson(confusion.precision, trials(is_flagged)),
        "recall": wilson(confusion.recall, trials(is_spam)),
        "f1": Interval(*(2 * bound / (1 + bound) for bound in overlap)),
        "one_minus_roca": Interval(*(100 * bound for bound in misranked)),
    }


def wilson(share: float, trials: int) -> Interval:
    """Wilson's score interval, which stays honest when there are few errors or none."""
    if not trials:
        return Interval(0.0, 1.0)
    centre = trials * share + _Z**2 / 2
    margin = _Z * math.sqrt(trials * share * (1 - share) + _Z**2 / 4)
    low, high = ((centre + side * margin) / (trials + _Z**2) for side in (-1, 1))
    return Interval(min(share, max(low, 0.0)), max(share, min(high, 1.0)))


def _delong(spam: Scores, ham: Scores, spam_trials: int, ham_trials: int) -> Interval:
    """DeLong's interval for the share of misranked pairs, taken on the logit scale."""
    by_spam, by_ham = share_above(ham, spam), share_above(spam, ham)
    share = float(by_spam.mean())
    if share in (0, 1):  # No variance to go by: the smaller class bounds what the test can show.
        return wilson(share, min(spam_trials, ham_trials))
    error = math.sqrt(by_spam.var() / spam_trials + by_ham.var() / ham_trials)
    odds, factor = share / (1 - share), math.exp(_Z * error / (share * (1 - share)))
    return Interval(odds / (odds + factor), odds / (odds + 1 / factor))
