"""Makes an option of each model setting, so that a new setting needs no change here."""

from collections import defaultdict
from dataclasses import Field
from functools import cached_property
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin

import click

from despam.models.registry import MODEL_NAMES, settings_of
from despam.models.settings import flag_of


class ModelCommand(click.Command):
    """A command that also takes every model's settings, and lists them apart in its help."""

    @cached_property
    def _settings(self) -> list[click.Option]:
        """Made on first use, so that `despam --help` imports no model."""
        owners: dict[str, dict[str, Field[Any]]] = defaultdict(dict)
        for model in MODEL_NAMES:
            for setting in settings_of(model).values():
                owners[setting.name][model] = setting
        shared = {parameter.name for parameter in self.params}
        return [_option(name, of) for name, of in owners.items() if name not in shared]

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._settings]

    def invoke(self, ctx: click.Context) -> Any:
        """Gather the settings that were given into one argument, `settings`."""
        values = {option.name: ctx.params.pop(str(option.name)) for option in self._settings}
        ctx.params["settings"] = {name: v for name, v in values.items() if v is not None}
        return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        general = [each for each in super().get_params(ctx) if isinstance(each, click.Option)]
        for title, options in (("Options", general), ("Model options", self._settings)):
            records = (option.get_help_record(ctx) for option in options)
            with formatter.section(title):
                formatter.write_dl([record for record in records if record])


def files_among(settings: dict[str, Any]) -> list[Path]:
    return [value for value in settings.values() if isinstance(value, Path)]


def _option(name: str, by_model: dict[str, Field[Any]]) -> click.Option:
    setting = next(iter(by_model.values()))
    models_by_default = defaultdict(list)
    for model, own in by_model.items():
        shown = {"True": "on", "False": "off"}.get(str(own.default), own.default)
        models_by_default["" if own.default is None else f": {shown}"].append(model)
    defaults = "; ".join(", ".join(models) + shown for shown, models in models_by_default.items())
    text = f"{setting.metadata['help']} [{defaults}]"
    flag = flag_of(name)
    kind: Any = get_args(setting.type)[0] if isinstance(setting.type, UnionType) else setting.type
    if kind is bool:
        has_off = any(own.default for own in by_model.values())
        flags = f"{flag}/--no-{flag[2:]}" if has_off else flag
        return click.Option([flags, name], is_flag=True, default=None, help=text)
    if get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind), case_sensitive=False)
    elif kind is Path:
        kind = click.Path(exists=True, dir_okay=False, path_type=Path)
    return click.Option([flag, name], type=kind, help=text)
