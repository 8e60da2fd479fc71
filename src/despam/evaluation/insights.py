"""What a trained model gets most wrong, and which words sway it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from despam.evaluation.dataset import Dataset
from despam.message import Message
from despam.models.base import Model, Scores
from despam.verdict import Clue

_EXTREMES = 5
_CLUES = 6
_WORDS = 12
_EXCERPT = 280  # Characters.
_EXPLAINED_SAMPLE = 150  # Of each class.
_LEAST_SIGHTINGS = 3


class Extreme(NamedTuple):
    """A ham with one of the highest scores, or a spam with one of the lowest."""

    is_spam: bool
    score: float
    source: str
    text: str
    clues: list[Clue]


def find_extremes(model: Model, test: Dataset, scores: Scores) -> list[Extreme]:
    extremes = []
    for is_spam, wrong_way in ((False, 1), (True, -1)):
        of_label = np.flatnonzero(test.is_spam == is_spam)
        for at in of_label[np.argsort(-wrong_way * scores[of_label], kind="stable")[:_EXTREMES]]:
            message = test.messages[at]
            clues = sorted(model.explain(message), key=lambda clue: -abs(clue.weight))[:_CLUES]
            clues.sort(key=lambda clue: -wrong_way * clue.weight)
            extremes.append(
                Extreme(is_spam, float(scores[at]), test.sources[at], excerpt(message), clues)
            )
    return extremes


def worst(extremes: Iterable[Extreme], *, is_spam: bool) -> list[Extreme]:
    """The worst of one class over several splits, with each text once."""
    of_label = [extreme for extreme in extremes if extreme.is_spam == is_spam]
    by_text: dict[str, Extreme] = {}
    for extreme in sorted(of_label, key=lambda extreme: extreme.score, reverse=not is_spam):
        by_text.setdefault(extreme.text, extreme)
    return list(by_text.values())[:_EXTREMES]


def strongest_words(model: Model, sample: Dataset) -> dict[str, float]:
    """The words that push hardest toward spam, then those toward ham, with their weights."""
    weights = model.word_weights() or _mean_pushes(model, sample)
    spammiest = heapq.nlargest(_WORDS, weights, key=weights.__getitem__)
    hammiest = heapq.nsmallest(_WORDS, weights, key=weights.__getitem__)
    return {word: weights[word] for word in spammiest + hammiest if weights[word]}


def excerpt(message: Message) -> str:
    text = " ".join(message.text[: 20 * _EXCERPT].split())
    text = f"{message.subject} — {text}" if message.subject else text
    return text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…"


def _mean_pushes(model: Model, dataset: Dataset) -> dict[str, float]:
    """For a model that keeps no list of words: what each word did in a sample of messages."""
    pushes = defaultdict(list)
    for of_label in map(np.flatnonzero, (dataset.is_spam, ~dataset.is_spam)):
        for at in np.random.default_rng(0).permutation(of_label)[:_EXPLAINED_SAMPLE]:
            in_message: dict[str, float] = defaultdict(float)
            for clue in model.explain(dataset.messages[at]):
                if clue.field in ("text", "subject"):
                    in_message[clue.text.lower()] += clue.weight
            for word, weight in in_message.items():
                pushes[word].append(weight)
    return {word: fmean(seen) for word, seen in pushes.items() if len(seen) >= _LEAST_SIGHTINGS}
