"""The one interface that every model has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from despam.message import Message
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
    thresholds: Thresholds = Thresholds()

    @abstractmethod
    def fit(self, messages: Sequence[Message], is_spam: IsSpam) -> None:
        """Train from nothing, on these examples alone."""

    @abstractmethod
    def score(self, messages: Sequence[Message]) -> Scores:
        """Score each message, whatever else is in the batch. Scoring changes nothing."""

    @abstractmethod
    def explain(self, message: Message) -> list[Clue]:
        """The pieces of the message that moved its score, in any order."""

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
