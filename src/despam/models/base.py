"""The one interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from despam.errors import ModelError
from despam.message import Message
from despam.models.settings import ModelSettings
from despam.verdict import Clue, Thresholds

Scores = NDArray[np.float64]
IsSpam = NDArray[np.bool_]


class State(NamedTuple):
    """All that a trained model needs: arrays, and values that JSON can hold. No message text."""

    tensors: dict[str, NDArray[Any]]
    values: dict[str, Any]


class Model(ABC):
    """Turns messages into scores: the log-odds that each is spam."""

    name: ClassVar[str]
    Settings: ClassVar[type[Any]] = ModelSettings  # A frozen dataclass, a field for each option.
    thresholds: Thresholds = Thresholds()

    def __init__(self, settings: Any = None) -> None:
        self.settings = self.Settings() if settings is None else settings
        self.history: list[dict[str, float]] = []  # The measures of each epoch, if it has epochs.
        self.on_progress: Callable[[str], None] = _say_nothing

    @abstractmethod
    def fit(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        """Train from nothing, on these examples alone."""

    @abstractmethod
    def score(self, messages: Sequence[Message]) -> Scores:
        """Score each message, whatever else is in the batch. Scoring changes nothing."""

    @abstractmethod
    def explain(self, message: Message) -> list[Clue]:
        """The pieces of the message that moved its score, in any order."""

    def vocabulary(self) -> list[str]:
        """The words that the model knows, in index order."""
        return []

    def word_weights(self) -> dict[str, float]:
        """Each word's push toward spam (+) or ham (-), in log-odds."""
        return {}

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self: ...


class IncrementalModel(Model):
    """A model that can go on learning, one example at a time."""

    @abstractmethod
    def learn(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        """Add these examples to what the model knows."""


def require_both_classes(is_spam: IsSpam) -> None:
    spam = int(np.count_nonzero(is_spam))
    if spam in (0, len(is_spam)):
        raise ModelError(
            f"training needs both spam and ham, but got {spam} spam and {len(is_spam) - spam} ham"
        )


def _say_nothing(line: str) -> None:
    pass
