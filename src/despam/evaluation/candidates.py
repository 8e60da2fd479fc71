"""What takes part in a comparison: a model to train, a model file to test, or a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from despam.errors import ModelError
from despam.evaluation.baselines import BASELINES, Majority
from despam.extras import needs_extra
from despam.models.base import Model
from despam.models.file import load_model
from despam.models.registry import MODEL_NAMES, create_model, settings_of
from despam.models.settings import flag_of

_TRAINERS = {
    "svm": ("workbench", "sklearn.svm"),
    **dict.fromkeys(("dense", "rnn", "lstm", "cnn"), ("neural", "torch")),
}


@dataclass(frozen=True)
class Candidate:
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    trained: Model | None = None  # The model itself travels, since a worker may lack its file.

    @property
    def is_baseline(self) -> bool:
        return self.trained is None and self.name in BASELINES

    def create(self, seed: int) -> Model | Majority:
        if self.trained:
            return self.trained
        if self.is_baseline:
            return BASELINES[self.name]()
        _import_trainer(self.name)
        seeded = {"seed": seed} if "seed" in settings_of(self.name) else {}
        return create_model(self.name, **{**seeded, **self.settings})


def choose_candidates(models: Sequence[str], settings: Mapping[str, Any]) -> list[Candidate]:
    """A candidate for each name or file. A setting goes to the named models that have it."""
    names = [model for model in models if model in MODEL_NAMES]
    for option in settings:
        if not any(option in settings_of(name) for name in names):
            owners = ", ".join(name for name in MODEL_NAMES if option in settings_of(name))
            raise ModelError(
                f"{flag_of(option)} is not an option of {' or '.join(names) or 'a model file'}; "
                f"it is for {owners}"
            )
    return [_candidate(model, settings) for model in dict.fromkeys(models)]


def _import_trainer(name: str) -> None:
    """Left to `fit`, a second of imports would count as the first model's training time."""
    if name in _TRAINERS:
        extra, module = _TRAINERS[name]
        with needs_extra(extra):
            import_module(module)


def _candidate(model: str, settings: Mapping[str, Any]) -> Candidate:
    if model in MODEL_NAMES:
        own = {option: settings[option] for option in settings_of(model) if option in settings}
        candidate = Candidate(model, own)
        candidate.create(0)  # A bad value or a missing extra shows now, before any training.
        return candidate
    if not Path(model).exists():
        raise ModelError(
            f"{model} is neither a model file nor a model; choose from {', '.join(MODEL_NAMES)}"
        )
    return Candidate(model, trained=load_model(model))
