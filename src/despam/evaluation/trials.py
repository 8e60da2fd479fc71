"""One model on one split. A job and its trial can be pickled, so any executor can run it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter

import numpy as np

from despam.errors import ModelError
from despam.evaluation.baselines import Majority
from despam.evaluation.candidates import Candidate
from despam.evaluation.dataset import Dataset
from despam.evaluation.insights import Extreme, find_extremes, strongest_words
from despam.evaluation.measures import Confusion
from despam.evaluation.splits import Positions
from despam.models.base import IncrementalModel, Model, Scores
from despam.models.word_model import WordModel
from despam.verdict import Thresholds


@dataclass(frozen=True)
class Job:
    candidate: Candidate
    dataset: Dataset
    train: Positions
    test: Positions
    seed: int
    is_online: bool = False
    finds_extremes: bool = False
    finds_words: bool = False
    on_progress: Callable[[str], None] | None = None


@dataclass
class Trial:
    tested: Positions
    scores: Scores
    scoring_seconds: float
    training_seconds: float | None = None
    training_accuracy: float | None = None
    kind: str = ""
    thresholds: Thresholds = field(default_factory=Thresholds)
    history: list[dict[str, float]] = field(default_factory=list)
    extremes: list[Extreme] = field(default_factory=list)
    words: dict[str, float] = field(default_factory=dict)


def run_job(job: Job) -> Trial:
    try:
        return train_and_test(job)[1]
    except ModelError as error:
        raise ModelError(f"{job.candidate.name}: {error}") from error


def train_and_test(job: Job) -> tuple[Model | Majority, Trial]:
    model = job.candidate.create(job.seed)
    if job.on_progress and isinstance(model, Model):
        model.on_progress = job.on_progress
    test = job.dataset.take(job.test)
    if job.is_online:
        trial = _score_then_learn(model, job)
    else:
        trial = (_score if job.candidate.trained else _fit_then_score)(model, job, test)
    if not np.isfinite(trial.scores).all():
        raise ModelError("the model gave scores that are not numbers; train it again")
    if isinstance(model, Model):
        trial.kind, trial.thresholds, trial.history = model.name, model.thresholds, model.history
        if job.finds_extremes:
            trial.extremes = find_extremes(model, test, trial.scores)
        if job.finds_extremes and job.is_online:
            # The model has since learned these messages, so its clues would not fit their scores.
            trial.extremes = [extreme._replace(clues=[]) for extreme in trial.extremes]
        if job.finds_words:
            trial.words = strongest_words(model, test)
    return model, trial


def require_learning(model: Model | Majority) -> IncrementalModel | Majority:
    if not isinstance(model, IncrementalModel | Majority):
        raise ModelError(f"{model.name} cannot learn a message at a time; leave out --online")
    return model


def _fit_then_score(model: Model | Majority, job: Job, test: Dataset) -> Trial:
    training = job.dataset.take(job.train)
    start = perf_counter()
    score_training: Callable[[], Scores] = partial(model.score, training.messages)
    if isinstance(model, WordModel):
        score_training = model.fit_with_scorer(training.messages, training.is_spam)
    else:
        model.fit(training.messages, training.is_spam)
    training_seconds = perf_counter() - start
    trial = _score(model, job, test)
    scores = trial.scores if np.array_equal(job.train, job.test) else score_training()
    trial.training_seconds = training_seconds
    trial.training_accuracy = Confusion.of(scores, training.is_spam).accuracy
    return trial


def _score(model: Model | Majority, job: Job, test: Dataset) -> Trial:
    start = perf_counter()
    return Trial(job.test, model.score(test.messages), perf_counter() - start)


def _score_then_learn(model: Model | Majority, job: Job) -> Trial:
    learner = require_learning(model)
    tested = set(job.test.tolist())
    scores, scoring_seconds = [], 0.0
    start = perf_counter()
    for at in job.train.tolist():
        message = job.dataset.messages[at : at + 1]
        if at in tested:
            before = perf_counter()
            scores.append(learner.score(message)[0])
            scoring_seconds += perf_counter() - before
        learner.learn(message, job.dataset.is_spam[at : at + 1])
    training_seconds = perf_counter() - start - scoring_seconds
    return Trial(job.test, np.array(scores), scoring_seconds, training_seconds)
