"""Adds up the starter, the site's layer and a user's layer into one score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from despam.message import Message
from despam.models.base import Scores
from despam.models.online.features import Features, in_batches
from despam.models.online.fingerprints import BANDS_FOR_A_MATCH, fingerprints
from despam.models.online.layer import Layer
from despam.models.online.signal_weights import unfaded_weights
from despam.models.online.starter import Starter
from despam.verdict import Thresholds

# Spam from a probability of 95%, ham up to 30%: losing a wanted message is the worse mistake.
THRESHOLDS = Thresholds(ham=-0.85, spam=3.0)

# By is_mail. It counts for half once this many of each class have been taught.
_STARTER_EVIDENCE = (18, 25)
_MOST_EVIDENCE = 200  # However much the site knows, a user who has taught this many counts more.
_NEGLIGIBLE_SHARE = 0.05
_USUAL_STRANGENESS = 0.03
_DOUBT_PER_STRANGENESS = (60.0, 20.0)  # By is_mail. A strange text can get any margin.
_SUREST_HAM = -4.0  # No lower score of the starter adds to a doubt.
_CORRECTED_SPAM, _CORRECTED_HAM = 5.0, -2.0  # Log-odds.


class Stages(NamedTuple):
    """The scores after each step."""

    summed: Scores
    doubted: Scores
    corrected: Scores


def score(messages: Sequence[Message], starter: Starter | None, layers: Sequence[Layer]) -> Scores:
    return score_in_stages(messages, starter, layers).corrected


def score_in_stages(
    messages: Sequence[Message], starter: Starter | None, layers: Sequence[Layer]
) -> Stages:
    layers = list(filter(None, layers))
    summed, doubts, taught = np.zeros((3, len(messages)))
    untaught = np.full(len(messages), np.nan)
    for positions, features in in_batches(messages, with_envelope=bool(layers)):
        shares = _shares(layers, features.is_mail)
        sums = np.zeros(len(positions))
        if starter and shares[0]:
            untaught[positions] = of_starter = starter.log_odds(features)
            sums += shares[0] * of_starter
        if starter and layers and features.is_mail:
            sums += unfaded_weights(features.messages, layers, shares[0])
        for share, layer in zip(shares[1:], layers, strict=True):
            sums += share * layer.log_odds(features, is_alone=not starter and layer is layers[0])
        summed[positions] = sums
        if starter and layers and (is_spam := sums > THRESHOLDS.spam).any():
            doubts[positions] = _doubts(features, layers) * is_spam
        if any(len(layer.votes.keys) for layer in layers):
            taught[positions] = _taught_labels(features, layers)
    doubted = summed
    if doubts.any():
        # A starter that has faded is asked only about the few that it could change.
        [asked] = (_is_in_doubt(summed, doubts, _SUREST_HAM) & np.isnan(untaught)).nonzero()
        untaught[asked] = score([messages[at] for at in asked.tolist()], starter, [])
        doubted = _lowered(summed, _is_in_doubt(summed, doubts, untaught))
    return Stages(summed, doubted, _corrected(doubted, taught))


def _shares(layers: Sequence[Layer], is_mail: bool) -> list[float]:
    """How much the starter and each layer count: each fades those under it as it learns."""
    shares, below = [1.0], _STARTER_EVIDENCE[is_mail]
    for layer in layers:
        evidence = layer.evidence(is_mail)
        shares = [*(share * below / (below + evidence) for share in shares), 1.0]
        below = min(below + evidence, _MOST_EVIDENCE)
    return [shares[0] if shares[0] > _NEGLIGIBLE_SHARE else 0.0, *shares[1:]]


def _doubts(features: Features, layers: Sequence[Layer]) -> Scores:
    least = np.minimum.reduce([layer.strangeness(features) for layer in layers])
    doubts: Scores = _DOUBT_PER_STRANGENESS[features.is_mail] * (least - _USUAL_STRANGENESS).clip(0)
    return doubts


def _is_in_doubt(scores: Scores, doubts: Scores, untaught: Scores | float) -> NDArray[np.bool_]:
    """The less a message is like taught spam, the more the starter must agree that it is spam."""
    disagreement = THRESHOLDS.spam - np.maximum(untaught, _SUREST_HAM)
    return (doubts > 0) & (scores - doubts * disagreement <= THRESHOLDS.spam)


def _lowered(scores: Scores, is_in_doubt: NDArray[np.bool_]) -> Scores:
    """To just below spam, and still in order."""
    lowered = scores.copy()
    lowered[is_in_doubt] = THRESHOLDS.spam - 1 / scores[is_in_doubt]
    return lowered


def _taught_labels(features: Features, layers: Sequence[Layer]) -> Scores:
    """Above zero for a message much like one corrected to spam, and below zero for ham."""
    keys = fingerprints(features)
    labels = np.zeros(len(keys))
    for layer in layers:
        signs = np.sign(layer.votes.take(keys))
        balance = signs[:, 1:].sum(axis=1)
        own = np.where(signs[:, 0], signs[:, 0], balance * (abs(balance) >= BANDS_FOR_A_MATCH))
        labels = np.where(own, own, labels)
    return labels


def _corrected(scores: Scores, taught: Scores) -> Scores:
    if not taught.any():
        return scores
    scores = np.where(taught > 0, np.maximum(scores, _CORRECTED_SPAM), scores)
    return np.where(taught < 0, np.minimum(scores, _CORRECTED_HAM), scores)
