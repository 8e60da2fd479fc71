"""The messages that `check` and `forget` are given."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from despam.cli.terminal import say
from despam.cli.verdicts import shortened
from despam.corpus import Corpus, Example, read_messages

paths_argument = click.argument("paths", nargs=-1, metavar="[PATH|-]...")
text_option = click.option(
    "--text", "texts", metavar="TEXT", multiple=True, help="An SMS or a comment. Repeatable."
)


def given_messages(
    paths: Sequence[str], texts: Sequence[str], read_options: dict[str, Any]
) -> Iterator[Example]:
    return with_texts(read_messages(*given_paths(paths, texts), **read_options), texts)


def given_paths(paths: Sequence[str], texts: Sequence[str]) -> Sequence[str]:
    if paths or texts:
        return paths
    if sys.stdin.isatty():
        raise click.UsageError("Give a file, a folder or --text, or pipe a message in.")
    return ["-"]


def with_texts(corpus: Corpus, texts: Sequence[str]) -> Iterator[Example]:
    """The corpus, a word to the user on how it was understood, and then the texts."""
    yield from corpus
    for note in corpus.notes():
        say(note)
    for text in texts:
        yield Example(text, None, shortened(text))
