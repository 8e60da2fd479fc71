"""The trained model that ships in the package: a prior, which examples soon outweigh."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from despam.message.letters import Kind
from despam.models.base import Scores
from despam.models.online.features import CELL_ENDS, Features
from despam.models.online.folding import PADDING
from despam.models.online.signal_weights import weight_of

PATH = Path(__file__).with_name("starter.safetensors")
KINDS = ("text", "mail")  # By is_mail.

# A shop and a spammer can write the same words, so words alone never outweigh a sound sender.
_MOST_FROM_WORDING = 6.5
_FIRST_OPENINGS = (0, 23)  # The cells at about 30 and 160 symbols: shorter openings mislead.
_FIRST_WORDS = 60
# The share of known words at which the wording starts to count, and at which it counts in full.
_FAMILIAR_FOR_HAM = (0.25, 0.55)
_FAMILIAR_FOR_SPAM = (0.4, 0.65)
# S p a c i n g can run words together so that none is known, and so is evidence itself.
_FOR_SPACED_LETTERS = 22.0
_FEW_SPACED = 5


@dataclass(frozen=True, slots=True)
class Starter:
    """For each kind: weights by slot, and the scale and offsets that make their sum log-odds.

    One offset is for scripts with spaces and one for those without. `known_words` has a bit for
    each word hash of the languages in which it has seen wanted messages.
    """

    tensors: dict[str, NDArray[Any]]

    def log_odds(self, features: Features) -> Scores:
        wording = self._wording(features)
        bits = features.words.hashes >> 12
        is_known = self.tensors["known_words"].take(bits >> 3) >> (bits & 7) & 1
        # In a language with no wanted message seen, the language itself would look like spam.
        familiarity = _share_of_first_words(features, is_known)
        trust = np.where(
            wording > 0,
            np.interp(familiarity, _FAMILIAR_FOR_SPAM, (0, 1)),
            np.interp(familiarity, _FAMILIAR_FOR_HAM, (0, 1)),
        )
        log_odds: Scores = trust * _MOST_FROM_WORDING * np.tanh(wording / _MOST_FROM_WORDING)
        if (letters := features.folded.spaced_letters).any():
            spaced = ((letters - _FEW_SPACED) / features.read[:, -1]).clip(0, 0.5)
            log_odds += _FOR_SPACED_LETTERS * spaced
        if features.is_mail:
            log_odds += [weight_of(mail.signals) for mail in features.messages]
        return log_odds

    def _wording(self, features: Features) -> Scores:
        scale, spaced, unspaced = self.tensors[f"{KINDS[features.is_mail]}_calibration"]
        scaled = scale * self.worst_opening(features)
        usual = scaled + spaced
        # The lower offset is there to make spam harder to earn, and not ham easier.
        cautious = np.maximum(scaled + unspaced, np.minimum(usual, usual / 2))
        wording: Scores = np.where(is_unspaced(features), cautious, usual)
        return wording

    def worst_opening(self, features: Features) -> Scores:
        """A text is as bad as its worst opening, so harmless words after it change nothing."""
        weights = self.tensors[f"{KINDS[features.is_mail]}_weights"]
        openings = features.openings(features.sums(weights.take(features.slots, mode="wrap")))
        worst: Scores = openings.max(axis=1, where=counted_openings(features), initial=-np.inf)
        return worst


def counted_openings(features: Features) -> NDArray[np.bool_]:
    """The first, and those that more words at the end of the text would leave as they are."""
    first = _FIRST_OPENINGS[features.is_mail]
    is_counted: NDArray[np.bool_] = features.read[:, -1:] - PADDING >= CELL_ENDS
    is_counted[:, :first] = False
    is_counted[:, first] = True
    return is_counted


def is_unspaced(features: Features) -> NDArray[np.bool_]:
    return _share_of_first_words(features, features.words.kinds == Kind.UNSPACED.value) > 0.5


def _share_of_first_words(features: Features, is_counted: NDArray[Any]) -> Scores:
    before = np.concatenate([[0], is_counted.cumsum()])
    bounds = features.words.rows.searchsorted(np.arange(len(features.messages) + 1))
    starts, ends = bounds[:-1], np.minimum(bounds[1:], bounds[:-1] + _FIRST_WORDS)
    shares: Scores = (before[ends] - before[starts] + 0.2) / (ends - starts + 0.5)
    return shares


@cache
def shipped_starter() -> Starter:
    return Starter(load_file(PATH))
