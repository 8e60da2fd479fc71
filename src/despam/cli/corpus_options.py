"""Options of the commands that read messages from files."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from despam.corpus import FORMATS

_Command = TypeVar("_Command", bound=Callable[..., Any])

_PATH = click.Path(allow_dash=True, readable=False)
_READ_OPTIONS = (
    click.option("--text-column", metavar="NAME", help="The column of texts, by name or number."),
    click.option("--label-column", metavar="NAME", help="The column of labels, by name or number."),
    click.option("--sheet", metavar="NAME", help="A spreadsheet's sheet, by name or number."),
    click.option("--encoding", metavar="NAME", help="The encoding of text files, such as gb18030."),
    *(
        click.option(
            f"--{label}-label",
            f"{label}_labels",
            metavar="VALUE",
            multiple=True,
            help=f"A value in the label column that means {label}. Repeatable.",
        )
        for label in ("spam", "ham")
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        help="How to read files whose content does not tell. 'text' is one message a file.",
    ),
)
_LABELLED_DATA = (
    click.argument("data", nargs=-1, type=_PATH),
    *(
        click.option(
            f"--{label}",
            metavar="PATH",
            type=_PATH,
            multiple=True,
            help=f"A file or folder of nothing but {label}. Repeat it for each path.",
        )
        for label in ("spam", "ham")
    ),
)


def read_options(command: _Command) -> _Command:
    """Add the options that `read_corpus` and `read_messages` take, under the same names."""
    for option in reversed(_READ_OPTIONS):
        command = option(command)
    return command


def labelled_data(command: _Command) -> _Command:
    """Add `data`, `spam` and `ham`, and the read options."""
    command = read_options(command)
    for parameter in reversed(_LABELLED_DATA):
        command = parameter(command)
    return command
