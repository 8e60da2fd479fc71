"""All that one teacher, the site or a user, has taught. A change to a layer is a layer too."""

import weakref
from collections import deque
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from despam.models.base import Scores
from despam.models.online.features import SLOTS, TEXT, Features, Slots
from despam.models.online.novelty import SeenSpam, novelty
from despam.models.online.sparse import Sparse
from despam.models.online.table import Table
from despam.models.online.weights import Floats, spam_counts, unpack

_LOG_ODDS_PER_MARGIN = 7.5
_OTHER_KIND_TRUST = 0.25  # What was learned from mail is a hint about texts, and the other way.
_SUSPECT_OPENING = 0.6  # From this margin on, a text's opening counts whatever words follow it.
_UNEARNED_TRUST = 0.3
_BULK = 12_000  # Features in one batch: those of several mails.
_ONE_SIDED_MARGINS = (1.7, 1.0)  # What a text and a mail get for nothing, if only spam is taught.
_MOST_KEEPING = 4

_keeping: deque["weakref.ref[Layer]"] = deque()


class _Unpacked(NamedTuple):
    """A whole table, in the form that is fastest to read."""

    weights: Floats
    is_in_spam: NDArray[np.bool_]


class Layer:
    def __init__(self) -> None:
        self.table = Table()
        self.votes = Sparse()  # For fingerprints of corrections: spam above zero, ham below.
        self.counts = np.zeros((2, 2), np.int64)  # Examples, by is_mail and then by is_spam.
        self._unpacked: _Unpacked | None = None
        self._read_in_bulk = 0
        self._seen_spam: SeenSpam | None = None

    def __bool__(self) -> bool:
        return bool(self.counts.any())

    def add(self, change: "Layer") -> None:
        self.table.add(change.table)
        if len(change.votes.keys):
            self.votes = self.votes.plus(change.votes)
        self.counts = self.counts + change.counts
        self._unpacked, self._read_in_bulk, self._seen_spam = None, 0, None

    def copy(self) -> Self:
        return self.from_tensors({name: tensor.copy() for name, tensor in self.tensors().items()})

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors().values())

    def evidence(self, is_mail: bool) -> int:
        """How well it knows this kind of message: the size of the smaller class."""
        return int(min(self.counts[int(is_mail)].tolist()))

    def log_odds(self, features: Features, is_alone: bool) -> Scores:
        """Unless it `is_alone`, this is added to the scores of the starter or the site."""
        margins = self._margins(features)
        gain = _LOG_ODDS_PER_MARGIN
        hams, spams = self.counts[int(features.is_mail)].tolist()
        if not hams + spams:
            gain *= _OTHER_KIND_TRUST
            hams, spams = self.counts.sum(axis=0).tolist()
        most = _ONE_SIDED_MARGINS[features.is_mail]
        lowest, highest = -most / 2 * _lead(hams, spams), most * _lead(spams, hams)
        # Between these a margin is little evidence, and must not tip another score into spam.
        unearned = margins.clip(lowest, highest)
        ranking = _UNEARNED_TRUST * (unearned if is_alone else unearned - highest)
        log_odds: Scores = gain * (margins - unearned + ranking)
        return log_odds

    def strangeness(self, features: Features) -> Scores:
        """How much more of each message is new to it than is usual in its spam."""
        texts, mails = self.counts[:, 1].tolist()
        if not texts + mails:
            return np.ones(len(features.messages))
        seen = self._seen_spam = self._seen_spam or SeenSpam.of(self.table)
        visible = 1.0 if features.is_mail else seen.visible_in_texts(texts, mails)
        return novelty(features, self._is_in_spam) / visible - seen.usual_novelty

    def tensors(self) -> dict[str, NDArray[Any]]:
        amounts = self.table.amounts
        table = amounts._asdict() if isinstance(amounts, Sparse) else {"amounts": amounts}
        return {**table, "counts": self.counts, "voted": self.votes[0], "votes": self.votes[1]}

    @classmethod
    def from_tensors(cls, tensors: dict[str, NDArray[Any]]) -> Self:
        layer, amounts = cls(), tensors["amounts"]
        layer.table = Table(Sparse(tensors["keys"], amounts) if "keys" in tensors else amounts)
        layer.votes = Sparse(tensors["voted"], tensors["votes"])
        layer.counts = tensors["counts"]
        return layer

    def _margins(self, features: Features) -> Scores:
        sums = features.sums(self._weights(features.slots))
        openings = features.openings(sums)
        worst = openings.max(axis=1)
        of_text = np.maximum(openings[:, -1], np.minimum(worst, 3 * (worst - _SUSPECT_OPENING)))
        margins: Scores = of_text + (sums[:, :TEXT] * features.values[:, :TEXT]).sum(axis=1)
        return margins

    def _weights(self, slots: Slots) -> Floats:
        hams, spams = self.counts.sum(axis=0).tolist()
        # In bulk work, unpack the whole table once doing it piece by piece has cost as much.
        self._read_in_bulk += len(slots) if len(slots) > _BULK else 0
        unpacked = self._unpacked
        if unpacked is None and self._read_in_bulk > SLOTS // 4:
            unpacked = _Unpacked(
                self.table.mapped(lambda packed: unpack(packed, hams, spams).weights),
                self.table.mapped(lambda packed: spam_counts(packed) > 0),
            )
            self._keep(unpacked)
        if unpacked is None:
            return unpack(self.table.take(slots), hams, spams).weights
        return unpacked.weights.take(slots, mode="wrap")

    def _is_in_spam(self, slots: Slots) -> NDArray[np.bool_]:
        if unpacked := self._unpacked:
            return unpacked.is_in_spam.take(slots, mode="wrap")
        return spam_counts(self.table.take(slots)) > 0

    def _keep(self, unpacked: _Unpacked) -> None:
        """Only a few layers may, since it takes 5 MB however little a user has taught."""
        self._unpacked = unpacked
        _keeping.append(weakref.ref(self))
        if len(_keeping) > _MOST_KEEPING and (earliest := _keeping.popleft()()) is not None:
            earliest._unpacked, earliest._read_in_bulk = None, 0


def _lead(examples: int, counterexamples: int) -> float:
    """From 0 to 1, how far a class has had the features that are merely common to itself."""
    surplus = max(examples - counterexamples, 0) / max(examples + counterexamples, 1)
    by_ratio = surplus * 200 / (200 + counterexamples)
    by_scarcity = 3 / (10 + counterexamples)
    return float(examples / (examples + 4) * max(by_ratio, by_scarcity))
