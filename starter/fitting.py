"""Fits the starter's weights: logistic regression on the worst opening of each text."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from despam.message import Message
from despam.models.online.features import CELLS, SLOTS, TEXT, in_batches
from despam.models.online.starter import counted_openings
from starter.sources import WRITTEN, Sample
from starter.weighting import sample_weights


class _Recipe(NamedTuple):
    penalty: float
    bias: float  # Fixed, so that a message has to earn a high score with its own words.
    least_scale: float
    damping: float  # Of common features, which say more about a source than about spam.


_RECIPES = (_Recipe(0.15, -2, 0.3, 0), _Recipe(0.008, -5, 1, 0.3))  # By is_mail.
_PSEUDOCOUNT = 0.25
_COMMON = 30  # Samples that have the feature, by their weight.
_SOFTNESS = 0.3  # Of the maximum over openings, so that the loss has a gradient everywhere.
_ITERATIONS = 50
_AS_TEXT = 250  # Characters of a mail that stand in for a text.


class Design:
    """The features of all samples, read as one kind of message."""

    def __init__(self, samples: list[Sample], for_mail: bool) -> None:
        self._samples, self._for_mail = samples, for_mail
        self._is_spam = np.array([sample.is_spam for sample in samples])
        blocks, read, counted = [], [], []
        for _, features in in_batches([self._as_kind(each.message) for each in samples], False):
            in_text = features.cells % CELLS >= TEXT
            where = features.cells[in_text].astype("i4"), features.slots[in_text].astype("i4")
            shape = (features.values.size, SLOTS)
            blocks.append(sparse.csr_array((np.ones(in_text.sum(), "f4"), where), shape))
            read.append(features.read)
            counted.append(counted_openings(features))
        self._cells = sparse.vstack(blocks, format="csr")
        self._values = 1 / np.sqrt(np.vstack(read))
        self._is_counted = np.vstack(counted)

    def fit(self, is_used: np.ndarray) -> np.ndarray:
        """A weight for each slot, from the samples that are used."""
        used = np.flatnonzero(is_used)
        cells = self._cells[np.repeat(is_used, CELLS)]
        values, is_spam = self._values[used].astype("f4"), self._is_spam[used]
        signs = np.where(is_spam, 1, -1)
        counts = sample_weights([self._samples[at] for at in used], self._for_mail)
        is_counted, recipe = self._is_counted[used], _RECIPES[self._for_mail]
        # Features that tell the classes apart on their own carry over best to other sources.
        ham, spam = (cells.T @ np.repeat(counts * (is_spam == each), CELLS) for each in (0, 1))
        ratios = np.log((spam * ham.sum() / spam.sum() + _PSEUDOCOUNT) / (ham + _PSEUDOCOUNT))
        scales = np.abs(ratios) + recipe.least_scale
        scales /= (1 + (ham + spam) / _COMMON) ** recipe.damping

        def loss_and_gradient(unscaled: np.ndarray) -> tuple[float, np.ndarray]:
            sums = (cells @ (unscaled * scales).astype("f4")).reshape(-1, CELLS)
            openings = sums[:, TEXT:].cumsum(axis=1) * values / _SOFTNESS
            openings[~is_counted] = -np.inf
            worst = special.logsumexp(openings, axis=1) * _SOFTNESS
            margins = signs * (worst + recipe.bias)
            slopes = -counts * signs * special.expit(-margins)
            by_opening = np.zeros_like(sums)
            shares = special.softmax(openings, axis=1)
            by_opening[:, TEXT:] = slopes[:, None] * shares * values
            by_cell = by_opening[:, ::-1].cumsum(axis=1)[:, ::-1]
            loss = counts @ np.logaddexp(0, -margins) + recipe.penalty / 2 * unscaled @ unscaled
            return loss, cells.T @ by_cell.ravel() * scales + recipe.penalty * unscaled

        options = {"maxfun": _ITERATIONS, "maxcor": 4}
        found = optimize.minimize(
            loss_and_gradient, np.zeros(SLOTS), jac=True, method="L-BFGS-B", options=options
        )
        return found.x * scales

    def _as_kind(self, message: Message) -> Message:
        if message.is_mail and not self._for_mail:
            return Message(message.content[:_AS_TEXT])
        return replace(message, is_mail=self._for_mail)


def known_words(samples: list[Sample]) -> np.ndarray:
    """Those of wanted messages, and of written spam, whose languages all have wanted ones too."""
    is_known = np.zeros(SLOTS, bool)
    known = [each.message for each in samples if not each.is_spam or each.source == WRITTEN]
    for _, features in in_batches(known, with_envelope=False):
        is_known[features.words.hashes >> 12] = True
    return np.packbits(is_known, bitorder="little")
