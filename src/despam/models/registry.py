"""Finds a model by its name, and imports no model that was not asked for."""

from dataclasses import Field, fields
from importlib import import_module
from typing import Any

from despam.errors import ModelError
from despam.models.base import Model

_CLASSES = {
    "online": ("online.model", "OnlineModel"),
    "bayes": ("bayes", "BayesModel"),
    "svm": ("svm", "SvmModel"),
    "dense": ("neural.dense", "DenseModel"),
    "rnn": ("neural.recurrent", "RnnModel"),
    "lstm": ("neural.recurrent", "LstmModel"),
    "cnn": ("neural.cnn", "CnnModel"),
}
MODEL_NAMES = tuple(_CLASSES)


def model_class(name: str) -> type[Model]:
    if name not in _CLASSES:
        raise ModelError(f"there is no model named {name!r}; choose from {', '.join(MODEL_NAMES)}")
    module, class_name = _CLASSES[name]
    found: type[Model] = getattr(import_module(f"despam.models.{module}"), class_name)
    return found


def settings_of(name: str) -> dict[str, Field[Any]]:
    """A model's settings by name. Only training imports PyTorch or scikit-learn."""
    return {setting.name: setting for setting in fields(model_class(name).Settings)}


def create_model(name: str, **settings: Any) -> Model:
    """An untrained model, with its recipe's defaults for the settings not given."""
    model, known = model_class(name), settings_of(name)
    if unknown := [setting for setting in settings if setting not in known]:
        raise ModelError(f"{name} has no option {', '.join(unknown)}; it has {', '.join(known)}")
    return model(model.Settings(**settings))
