"""Model settings as the options of a command."""

from dataclasses import Field, fields
from typing import Any

from despam.models.registry import settings_class


def settings_of(model: str) -> dict[str, Field[Any]]:
    return {setting.name: setting for setting in fields(settings_class(model))}


def flag_of(setting: str) -> str:
    return "--" + setting.replace("_", "-")
