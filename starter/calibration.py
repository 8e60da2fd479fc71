"""Turns the starter's sums into log-odds, from sources that it was not trained on."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.corpora import is_for_tuning
from despam.message import parse
from despam.models.online.features import Features, in_batches
from despam.models.online.scoring import THRESHOLDS
from despam.models.online.starter import KINDS, Starter, is_unspaced
from starter.sources import Source, is_of_today

# Below the 1% and 2% that are promised, by the sampling error of a large source.
_HAM_LOST_OVERALL = 0.008
_HAM_LOST_IN_A_SOURCE = 0.012
_TODAYS_HAM_LOST = 0.004  # Its sources are small, but the most like what users will bring.
_LARGE_SOURCE = 100
# By is_mail. With the fitted slope, too many everyday texts would be unsure.
_STEEPENING = (1.4, 1.0)
_STEP = 0.05
_FULL_SOURCE = 200  # In the fit, a larger source counts as this many.
_MOST_FROM_A_SOURCE = 4000


class _LeftOut(NamedTuple):
    starter: Starter
    batches: list[Features]
    is_spam: np.ndarray
    source: Source

    def each(self, measure) -> np.ndarray:
        return np.concatenate([measure(features) for features in self.batches])


def calibrate(starters: list[Starter], sources: list[Source], is_mail: bool) -> np.ndarray:
    """Set, in the starter of each fold, the scale that fits and the highest safe offsets."""
    left_out = [
        found
        for source in sources
        if source.fold is not None and (found := _left_out(starters[source.fold], source, is_mail))
    ]
    is_spam = np.concatenate([each.is_spam for each in left_out])
    sums = np.concatenate([each.each(each.starter.worst_opening) for each in left_out])
    weights = np.concatenate([_capped(each.is_spam) for each in left_out])
    weights /= np.bincount(is_spam, weights)[is_spam.astype(int)]
    fitted = LogisticRegression(C=np.inf).fit(sums[:, None] / sums.std(), is_spam, weights)
    # The fit sets the slope. Its offset, for as much spam as ham, is a start for the search.
    scale, offset = fitted.coef_.item() / sums.std(), fitted.intercept_.item() + 2
    calibration = _STEEPENING[is_mail] * np.array([scale, offset, offset])
    for starter in starters:
        starter.tensors[f"{KINDS[is_mail]}_calibration"] = calibration
    while not _is_safe(left_out, unspaced=False):
        calibration[1:] -= _STEP
    # Scripts without spaces have less ham to show that they are safe, so they only go lower.
    while not _is_safe(left_out, unspaced=True):
        calibration[2] -= _STEP
    return calibration


def _left_out(starter: Starter, source: Source, is_mail: bool) -> _LeftOut | None:
    of_kind = [each for each in source.examples if isinstance(each[0], bytes) == is_mail]
    examples = [each for each in of_kind if is_for_tuning(each[0])]
    examples = examples[:: 1 + len(examples) // _MOST_FROM_A_SOURCE]
    if not examples:
        return None
    batches = in_batches([parse(raw) for raw, _ in examples], with_envelope=False)
    is_spam = np.array([is_spam for _, is_spam in examples])
    return _LeftOut(starter, [features for _, features in batches], is_spam, source)


def _capped(is_spam: np.ndarray) -> np.ndarray:
    return np.minimum(1, _FULL_SOURCE / np.bincount(is_spam)[is_spam.astype(int)])


def _is_safe(left_out: list[_LeftOut], unspaced: bool) -> bool:
    lost = []
    for each in left_out:
        is_counted = ~each.is_spam & (each.each(is_unspaced) == unspaced)
        lost.append((each.source, each.each(each.starter.log_odds)[is_counted] > THRESHOLDS.spam))
    return (
        _are_few([is_lost for _, is_lost in lost], _HAM_LOST_OVERALL)
        and _are_few(
            [is_lost for source, is_lost in lost if is_of_today(source.name)], _TODAYS_HAM_LOST
        )
        and all(
            _are_few([is_lost], _HAM_LOST_IN_A_SOURCE)
            for source, is_lost in lost
            if len(source.examples) >= _LARGE_SOURCE
        )
    )


def _are_few(lost: list[np.ndarray], share: float) -> bool:
    """A small source may have been lucky, so count one more. A single loss says little."""
    is_lost = np.concatenate(lost)
    return is_lost.sum() <= max(1, share * len(is_lost) - 1)
