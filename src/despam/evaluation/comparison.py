"""Runs candidates through a plan: several to compare them, or one to keep its model."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from despam.errors import ModelError
from despam.evaluation.baselines import BASELINES
from despam.evaluation.candidates import Candidate
from despam.evaluation.plans import Plan
from despam.evaluation.results import Result
from despam.evaluation.splits import Split, k_fold
from despam.evaluation.trials import Job, require_learning, run_job, train_and_test
from despam.models.base import Model

OnProgress = Callable[[str], None]

_BASELINE_FOLDS = 2


def compare(
    candidates: Sequence[Candidate],
    plan: Plan,
    *,
    seed: int = 0,
    explain: bool = False,
    executor: Executor | None = None,
    on_progress: OnProgress | None = None,
) -> list[Result]:
    """A result for each candidate and then each baseline, the same with any executor or none.

    `explain` also gathers the worst mistakes and the strongest words. With an executor,
    `on_progress` is called in the workers.
    """
    for candidate in candidates if plan.is_online else ():
        if candidate.trained:
            raise ModelError(f"{candidate.name} is a model file, so is frozen; leave out --online")
        require_learning(candidate.create(seed))
    everyone = [*candidates, *map(Candidate, BASELINES)]
    jobs = [_jobs(candidate, plan, seed, explain, on_progress) for candidate in everyone]
    run = executor.map if executor else map
    trials = iter(run(run_job, [job for own in jobs for job in own]))
    return [
        Result(candidate, plan, [next(trials) for _ in own])
        for candidate, own in zip(everyone, jobs, strict=True)
    ]


def train_model(
    candidate: Candidate,
    plan: Plan,
    *,
    seed: int = 0,
    explain: bool = False,
    on_progress: OnProgress | None = None,
) -> tuple[Model, Result]:
    """The model trained on the plan's one split, and its result there."""
    (job,) = _jobs(candidate, plan, seed, explain, on_progress)
    model, trial = train_and_test(job)
    assert isinstance(model, Model)
    return model, Result(candidate, plan, [trial])


def _jobs(
    candidate: Candidate, plan: Plan, seed: int, explain: bool, on_progress: OnProgress | None
) -> list[Job]:
    splits = plan.splits
    if candidate.is_baseline and not len(splits[0].train):
        splits = _cross_validation(plan, seed)
    jobs = []
    for at, split in enumerate(splits):
        label = f"{candidate.name} {at + 1}/{len(splits)}" if len(splits) > 1 else candidate.name
        job = Job(
            candidate,
            plan.dataset,
            *split,
            seed=seed + at,
            is_online=plan.is_online,
            finds_extremes=explain,
            finds_words=explain and at == 0,
            on_progress=partial(_tell, on_progress, label) if on_progress else None,
        )
        jobs.append(job)
    return jobs


def _cross_validation(plan: Plan, seed: int) -> list[Split]:
    """Where nothing is set aside for training, a baseline learns each half from the other."""
    is_spam = plan.dataset.is_spam
    groups_by_class = (np.unique(plan.groups[of_label]) for of_label in (is_spam, ~is_spam))
    has_enough = min(map(len, groups_by_class)) >= _BASELINE_FOLDS
    groups = plan.groups if has_enough else np.arange(len(is_spam))
    return k_fold(is_spam, groups, _BASELINE_FOLDS, seed)


def _tell(on_progress: OnProgress, label: str, line: str) -> None:
    on_progress(f"{label}: {line}")
