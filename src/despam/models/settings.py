"""Settings that describe and check themselves, so that every entrance offers the same options."""

import math
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin

import numpy as np

from despam.errors import ModelError

# For each type of setting: what may be given for it, and what an error calls it.
_KINDS: dict[type, tuple[Any, str]] = {
    bool: ((bool, np.bool_), "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    Path: ((str, PathLike), "a path"),
}
_BOUNDS = {
    "at_least": lambda value, bound: value >= bound,
    "above": lambda value, bound: value > bound,
    "below": lambda value, bound: value < bound,
}


def setting(default: Any, help: str, **bounds: float) -> Any:
    """A field of a model's settings. Its bounds are any of `at_least`, `above` and `below`."""
    return field(default=default, metadata={"help": help, "bounds": bounds})


def flag_of(name: str) -> str:
    """A setting as the option of a command."""
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """Fields are bool, int, float, Path or a Literal of choices, and any may allow None."""

    def __post_init__(self) -> None:
        for option in fields(self):
            value = _of_type(option.name, getattr(self, option.name), option.type)
            for relation, bound in option.metadata.get("bounds", {}).items():
                if value is not None and not _BOUNDS[relation](value, bound):
                    raise _refusal(option.name, f"{relation.replace('_', ' ')} {bound}", value)
            object.__setattr__(self, option.name, value)


def _of_type(name: str, value: Any, kind: Any) -> Any:
    """The value as a plain Python one: a grid search passes NumPy's numbers."""
    if isinstance(kind, UnionType):
        return None if value is None else _of_type(name, value, get_args(kind)[0])
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise _refusal(name, "one of " + ", ".join(get_args(kind)), value)
        return str(value)
    accepted, description = _KINDS[kind]
    if not isinstance(value, accepted) or (kind is float and not math.isfinite(value)):
        raise _refusal(name, description, value)
    return kind(value)


def _refusal(name: str, wanted: str, value: object) -> ModelError:
    return ModelError(f"{name} must be {wanted}, not {value!r}")
