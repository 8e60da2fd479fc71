"""How good a list of scores is. Spam is the positive class, and errors are counted at 0.5."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from despam.models.base import IsSpam, Scores
from despam.verdict import Thresholds

Shares = NDArray[np.float64]

VERDICTS = ("ham", "unsure", "spam")


class Confusion(NamedTuple):
    """The four counts. A share of nothing, such as precision when nothing is flagged, is 0."""

    true_positives: int
    false_positives: int
    true_negatives: int
    false_negatives: int

    @classmethod
    def of(cls, scores: Scores, is_spam: IsSpam) -> Self:
        kept, lost, missed, caught = np.bincount(2 * is_spam + (scores > 0), minlength=4).tolist()
        return cls(caught, lost, kept, missed)

    @property
    def accuracy(self) -> float:
        return _share(self.true_positives + self.true_negatives, sum(self))

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.support)

    @property
    def f1(self) -> float:
        errors = self.false_positives + self.false_negatives
        return _share(2 * self.true_positives, 2 * self.true_positives + errors)

    @property
    def support(self) -> int:
        return self.true_positives + self.false_negatives

    def by_class(self) -> dict[str, "Confusion"]:
        """The counts with each class in turn as the positive one."""
        caught, lost, kept, missed = self
        return {"ham": Confusion(kept, missed, caught, lost), "spam": self}


class Curve(NamedTuple):
    """The errors at every threshold, from flagging nothing to flagging everything."""

    ham_lost: Shares
    spam_caught: Shares
    precision: Shares

    @classmethod
    def of(cls, scores: Scores, is_spam: IsSpam) -> Self:
        ranks = np.unique(-scores, return_inverse=True)[1]
        caught = np.cumsum(np.bincount(ranks + 1, is_spam))
        lost = np.cumsum(np.bincount(ranks + 1, ~is_spam))
        precision = caught[1:] / (caught + lost)[1:]
        return cls(lost / lost[-1], caught / caught[-1], np.r_[precision[0], precision])

    def caught_at(self, ham_lost: float) -> float:
        """The most spam that any threshold catches while losing at most this share of ham."""
        return float(self.spam_caught[self.ham_lost <= ham_lost][-1])


def measure(scores: Scores, is_spam: IsSpam) -> dict[str, float]:
    """The headline measures: `one_minus_roca` in per cent, and the other shares as fractions."""
    confusion, curve = Confusion.of(scores, is_spam), Curve.of(scores, is_spam)
    return {
        "accuracy": confusion.accuracy,
        "precision": confusion.precision,
        "recall": confusion.recall,
        "f1": confusion.f1,
        "log_loss": float(np.logaddexp(0, np.where(is_spam, -scores, scores)).mean()),
        "one_minus_roca": one_minus_roca(scores, is_spam),
        "caught_at_0.1": curve.caught_at(0.001),
        "caught_at_1": curve.caught_at(0.01),
    }


def one_minus_roca(scores: ArrayLike, is_spam: ArrayLike) -> float:
    """The per cent of spam-ham pairs that are ranked the wrong way. A tie is half wrong."""
    values, is_spam = np.asarray(scores, float), np.asarray(is_spam, bool)
    return 100 * float(share_above(values[~is_spam], values[is_spam]).mean())


def share_above(scores: Scores, marks: Scores) -> Shares:
    """For each mark, the share of the scores that lie above it. A tie counts half."""
    ranked = np.sort(scores)
    twice_below = np.searchsorted(ranked, marks, "left") + np.searchsorted(ranked, marks, "right")
    return 1 - twice_below / (2 * len(ranked))


def count_verdicts(
    scores: Scores, is_spam: IsSpam, thresholds: Thresholds
) -> dict[str, dict[str, int]]:
    """For the ham and for the spam, how many get each verdict when the model is deployed."""
    counts = {label: dict.fromkeys(VERDICTS, 0) for label in ("ham", "spam")}
    for score, spam in zip(scores.tolist(), is_spam.tolist(), strict=True):
        counts["spam" if spam else "ham"][thresholds.label(score)] += 1
    return counts


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
