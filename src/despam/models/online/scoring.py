"""Adds up the starter, the site's layer and a user's layer into one score."""

from collections.abc import Sequence

import numpy as np

from despam.message import Message
from despam.models.base import Scores
from despam.models.online.features import Features, in_batches
from despam.models.online.fingerprints import BANDS_FOR_A_MATCH, fingerprints
from despam.models.online.layer import Layer
from despam.models.online.starter import Starter
from despam.verdict import Thresholds

# Spam from a probability of 95%, ham up to 30%: losing a wanted message is the worse mistake.
THRESHOLDS = Thresholds(ham=-0.85, spam=3.0)

_STARTER_EVIDENCE = 25  # It counts for half once this many of each class have been taught.
_MOST_EVIDENCE = 200  # However much the site knows, a user who has taught this many counts more.
_NEGLIGIBLE_SHARE = 0.05
_CORRECTED_SPAM, _CORRECTED_HAM = 5.0, -2.0  # Log-odds.


def score(
    messages: Sequence[Message],
    starter: Starter | None,
    layers: Sequence[Layer],
    with_corrections: bool = True,
) -> Scores:
    layers = list(filter(None, layers))
    scores = np.zeros(len(messages))
    for positions, features in in_batches(messages, with_envelope=bool(layers)):
        shares = _shares(layers, features.is_mail)
        total = np.zeros(len(positions))
        if starter and shares[0] > _NEGLIGIBLE_SHARE:
            total += shares[0] * starter.log_odds(features)
        for share, layer in zip(shares[1:], layers, strict=True):
            total += share * layer.log_odds(features, is_alone=not starter and layer is layers[0])
        scores[positions] = _corrected(total, features, layers) if with_corrections else total
    return scores


def _shares(layers: Sequence[Layer], is_mail: bool) -> list[float]:
    """How much the starter and each layer count: each fades those under it as it learns."""
    shares, below = [1.0], _STARTER_EVIDENCE
    for layer in layers:
        evidence = layer.evidence(is_mail)
        shares = [*(share * below / (below + evidence) for share in shares), 1.0]
        below = min(below + evidence, _MOST_EVIDENCE)
    return shares


def _corrected(scores: Scores, features: Features, layers: Sequence[Layer]) -> Scores:
    """Give a corrected message, and any that is much like it, the label that it was taught."""
    voters = [layer.votes for layer in layers if len(layer.votes.keys)]
    if not voters:
        return scores
    keys = fingerprints(features)
    for votes in voters:
        signs = np.sign(votes.take(keys))
        balance = signs[:, 1:].sum(axis=1)
        taught = np.where(signs[:, 0], signs[:, 0], balance * (abs(balance) >= BANDS_FOR_A_MATCH))
        scores = np.where(taught > 0, np.maximum(scores, _CORRECTED_SPAM), scores)
        scores = np.where(taught < 0, np.minimum(scores, _CORRECTED_HAM), scores)
    return scores
