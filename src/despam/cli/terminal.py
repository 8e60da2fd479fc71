"""Output for people and for programs. A message's text reaches a terminal only as text."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import click

T = TypeVar("T")

# Controls drive a terminal, bidirectional marks reorder its text, and surrogates do not encode.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_URL_PASSWORD = re.compile(r"(://[^\s:/]*:(?=\S*@)|password=)(?:\S*(?=@)|[^\s&]*)")


def printable(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def json_line(record: Mapping[str, object]) -> str:
    line = json.dumps(record, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def say(note: str) -> None:
    """Tell the user something, on stderr, so that stdout holds only results."""
    click.echo(printable(note), err=True)


def say_error(problem: str) -> None:
    problem = _URL_PASSWORD.sub(r"\1***", problem)  # A mistyped argument is echoed.
    click.echo(click.style("error: ", fg="red", bold=True) + printable(problem), err=True)


def with_progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Pass the items through, under a progress bar if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import console, markup, progress

    with progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        "{task.completed:,.0f}",
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        yield from bar.track(items, total, description=markup.escape(printable(doing)))
