"""Gives verdicts from what is in memory. It does no I/O, and can be sent to another process."""

from collections.abc import Sequence
from dataclasses import dataclass

from despam.message import Message, RawMessage, parse
from despam.message.authentication import note_forgery
from despam.models.base import Model
from despam.models.online.layer import Layer
from despam.models.online.scoring import THRESHOLDS, score
from despam.models.online.starter import Starter, shipped_starter
from despam.rules import Rules, apply_rules
from despam.verdict import Clue, Explanation, Thresholds, Verdict

_CLUES_EACH_WAY = 10
_FAINTEST_CLUE = 0.005


@dataclass(slots=True)
class Judge:
    model: Model | None = None  # If there is one, it replaces the starter and the layers.
    uses_starter: bool = True
    layers: Sequence[Layer] = ()
    rules: Sequence[Rules] = ()
    trusted_servers: frozenset[str] = frozenset()

    @property
    def thresholds(self) -> Thresholds:
        return self.model.thresholds if self.model else THRESHOLDS

    def read(self, given: RawMessage | Message) -> Message:
        message = given if isinstance(given, Message) else parse(given)
        if self.trusted_servers:
            note_forgery(message, self.trusted_servers)
        return message

    def verdicts(self, messages: Sequence[Message]) -> list[Verdict]:
        if self.model:
            scores = self.model.score(messages).tolist()
        else:
            scores = score(messages, self._starter(), self.layers).tolist()
        verdicts = list(map(Verdict, map(self.thresholds.label, scores), scores))
        if not any(self.rules):
            return verdicts
        return [
            apply_rules(verdict, message, self.rules, self.thresholds, self.trusted_servers)
            for verdict, message in zip(verdicts, messages, strict=True)
        ]

    def explain(self, message: Message) -> Explanation:
        from despam.models.online.clues import find_clues  # Most runs explain nothing.

        if self.model:
            clues = self.model.explain(message)
        else:
            clues = find_clues(message, self._starter(), self.layers)
        verdict = self.verdicts([message])[0]
        return Explanation(verdict, spam=_strongest(clues, 1), ham=_strongest(clues, -1))

    def _starter(self) -> Starter | None:
        return shipped_starter() if self.uses_starter else None


def _strongest(clues: list[Clue], sign: int) -> list[Clue]:
    telling = [clue for clue in clues if sign * clue.weight > _FAINTEST_CLUE]
    return sorted(telling, key=lambda clue: -abs(clue.weight))[:_CLUES_EACH_WAY]
