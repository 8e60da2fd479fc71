"""A model's trials, pooled over the splits and measured."""

from statistics import fmean, stdev
from typing import Any

import numpy as np

from despam.evaluation.candidates import Candidate
from despam.evaluation.insights import worst
from despam.evaluation.intervals import confidence_intervals
from despam.evaluation.measures import Confusion, Curve, count_verdicts, measure
from despam.evaluation.plans import Plan
from despam.evaluation.trials import Trial


class Result:
    def __init__(self, candidate: Candidate, plan: Plan, trials: list[Trial]) -> None:
        self.name, self.is_baseline = candidate.name, candidate.is_baseline
        self.uses_starter = bool(candidate.settings.get("starter"))
        self.plan, self.trials = plan, trials
        self.kind, self.history, self.words = trials[0].kind, trials[0].history, trials[0].words
        tested = np.concatenate([trial.tested for trial in trials])
        self.scores = np.concatenate([trial.scores for trial in trials])
        self.is_spam = plan.dataset.is_spam[tested]
        self.confusion = Confusion.of(self.scores, self.is_spam)
        self.curve = Curve.of(self.scores, self.is_spam)
        self.measures = measure(self.scores, self.is_spam)
        self.intervals = confidence_intervals(self.scores, self.is_spam, plan.groups[tested])
        self.messages_per_second = len(tested) / sum(trial.scoring_seconds for trial in trials)
        self.training_seconds = _mean([trial.training_seconds for trial in trials])
        self.training_accuracy = _mean([trial.training_accuracy for trial in trials])
        extremes = [extreme for trial in trials for extreme in trial.extremes]
        self.spammiest_hams = worst(extremes, is_spam=False)
        self.hammiest_spams = worst(extremes, is_spam=True)

    def over_splits(self) -> dict[str, tuple[float, float]]:
        """The mean and standard deviation of each measure, if there are several splits."""
        if len(self.trials) < 2:
            return {}
        is_spam = self.plan.dataset.is_spam
        by_split = [measure(trial.scores, is_spam[trial.tested]) for trial in self.trials]
        series = {name: [measures[name] for measures in by_split] for name in self.measures}
        return {name: (fmean(values), stdev(values)) for name, values in series.items()}

    def verdicts(self) -> dict[str, dict[str, int]]:
        """The three verdicts as deployed, if the model has an unsure band."""
        thresholds = self.trials[0].thresholds
        if thresholds.ham == thresholds.spam:
            return {}
        return count_verdicts(self.scores, self.is_spam, thresholds)

    def as_dict(self, *, with_insights: bool = False) -> dict[str, Any]:
        record: dict[str, Any] = {
            "model": self.name,
            "baseline": self.is_baseline,
            **self.measures,
            "training_accuracy": self.training_accuracy,
            "training_seconds": self.training_seconds,
            "messages_per_second": self.messages_per_second,
            "method": self.plan.method,
            "tested": len(self.scores),
            "confusion": self.confusion._asdict(),
            "per_class": {
                label: {key: getattr(of, key) for key in ("precision", "recall", "f1", "support")}
                for label, of in self.confusion.by_class().items()
            },
        }
        details = {
            "intervals": self.plan.is_held_out and self.intervals,
            "over_splits": {
                name: {"mean": mean, "sd": sd} for name, (mean, sd) in self.over_splits().items()
            },
            "verdicts": self.verdicts(),
            "history": self.history,
        }
        record |= {key: value for key, value in details.items() if value}
        return record | self._insights() if with_insights and not self.is_baseline else record

    def _insights(self) -> dict[str, Any]:
        extremes = {"spammiest_hams": self.spammiest_hams, "hammiest_spams": self.hammiest_spams}
        return {"words": self.words} | {
            key: [each._asdict() | {"clues": [c._asdict() for c in each.clues]} for each in found]
            for key, found in extremes.items()
        }


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
