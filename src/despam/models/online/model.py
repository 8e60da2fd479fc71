"""The online model on its own, with no store, as the workbench trains and saves it."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from despam.errors import ModelError
from despam.message import Message
from despam.models.base import IncrementalModel, IsSpam, Scores, State, require_both_classes
from despam.models.online.clues import find_clues
from despam.models.online.extract import extract
from despam.models.online.layer import Layer
from despam.models.online.lesson import Lesson, Taught
from despam.models.online.scoring import THRESHOLDS, score
from despam.models.online.starter import shipped_starter
from despam.models.online.weights import MAX_COUNT
from despam.models.settings import ModelSettings, setting
from despam.verdict import Clue


@dataclass(frozen=True, kw_only=True)
class OnlineSettings(ModelSettings):
    starter: bool = setting(False, "Add the starter, which has seen the public corpora.")


class OnlineModel(IncrementalModel):
    name = "online"
    Settings = OnlineSettings
    thresholds = THRESHOLDS

    def __init__(self, settings: OnlineSettings | None = None) -> None:
        super().__init__(settings)
        self.starter = shipped_starter() if self.settings.starter else None
        self._clear()

    def fit(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        require_both_classes(is_spam)
        self._clear()
        self.learn(messages, is_spam)

    def learn(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        if self.layer.counts.sum() + len(messages) > MAX_COUNT:
            raise ModelError(f"online learns up to {MAX_COUNT:,} examples; train it on a sample")
        examples = list(map(Taught, map(extract, messages), map(bool, is_spam)))
        lesson = Lesson(self.layer)
        for portion, _ in lesson.learn(examples, self._recall):
            for example in portion:
                if example.amount:
                    self._stepped[example.is_spam].append(example)
        self.layer.add(lesson.change)

    def score(self, messages: Sequence[Message]) -> Scores:
        return score(messages, self.starter, [self.layer])

    def explain(self, message: Message) -> list[Clue]:
        return find_clues(message, self.starter, [self.layer])

    def state(self) -> State:
        return State(self.layer.tensors(), {"settings": asdict(self.settings)})

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(OnlineSettings(**state.values["settings"]))
        model.layer = Layer.from_tensors(state.tensors)
        return model

    def _clear(self) -> None:
        self.layer = Layer()
        self._stepped: tuple[list[Taught], list[Taught]] = ([], [])  # Ham, then spam.
        self._random = random.Random(0)

    def _recall(self, _: Taught, count: int) -> list[Taught]:
        return [
            example
            for examples in self._stepped
            for example in self._random.sample(examples, min(count, len(examples)))
        ]
