"""What despam says about a message, and why."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

Label = Literal["spam", "ham"]
VerdictLabel = Literal["spam", "ham", "unsure"]


class Thresholds(NamedTuple):
    """Scores up to `ham` are ham, those above `spam` are spam, and the rest are unsure."""

    ham: float = 0.0
    spam: float = 0.0

    def label(self, score: float) -> VerdictLabel:
        return "spam" if score > self.spam else "ham" if score <= self.ham else "unsure"


@dataclass(slots=True)
class Verdict:
    """`score` is the log-odds of spam; `rule` is the allow or block rule that set the label."""

    label: VerdictLabel
    score: float
    rule: str | None = None

    @property
    def probability(self) -> float:
        """The probability that the message is spam."""
        return 0.5 + 0.5 * math.tanh(self.score / 2)

    @property
    def confidence(self) -> float:
        return max(self.probability, 1 - self.probability)

    def as_dict(self) -> dict[str, str | float]:
        """The verdict as every JSON output gives it."""
        return {
            "label": self.label,
            "probability": self.probability,
            "confidence": self.confidence,
            "score": self.score,
            **({"rule": self.rule} if self.rule else {}),
        }


class Clue(NamedTuple):
    """A piece of a message, as it is written there, and its push toward spam (+) or ham (-)."""

    field: str  # "text", "subject", "header" or "signal"
    text: str
    weight: float


@dataclass(slots=True)
class Explanation:
    """A verdict with the clues that weighed most each way, strongest first."""

    verdict: Verdict
    spam: list[Clue]
    ham: list[Clue]

    def clues_as_dict(self) -> dict[str, list[dict[str, str | float]]]:
        """The clues as every JSON output gives them."""
        return {
            "spam_clues": [clue._asdict() for clue in self.spam],
            "ham_clues": [clue._asdict() for clue in self.ham],
        }
