"""`despam check`"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from despam.cli import verdicts
from despam.cli.corpus_options import read_options
from despam.cli.messages import given_messages, paths_argument, text_option
from despam.cli.options import filter_options, json_option, open_filter
from despam.cli.terminal import say
from despam.corpus import Example

EXIT_SPAM = 1


@click.command()
@paths_argument
@text_option
@click.option("--explain", is_flag=True, help="Show the words and fields that weighed most.")
@json_option
@click.option("--exit-code", is_flag=True, help="Exit with 1 if any message is spam.")
@filter_options
@read_options
def check(
    paths: tuple[str, ...],
    texts: tuple[str, ...],
    explain: bool,
    as_json: bool,
    exit_code: bool,
    **options: Any,
) -> None:
    """Say whether each message is spam, ham or unsure.

    PATH is a mail, a mailbox, a folder, a table or an archive; - is standard input.
    """
    spam_filter = open_filter(options)
    show = verdicts.as_json if as_json else verdicts.as_text
    labels: Counter[str] = Counter()
    for batch in _in_batches(given_messages(paths, texts, options)):
        found = spam_filter.check_many(example.message for example in batch)
        labels.update(verdict.label for verdict in found)
        lines = [
            show(example.source, verdict, spam_filter.explain(example.message) if explain else None)
            for example, verdict in zip(batch, found, strict=True)
        ]
        click.echo("\n".join(lines))
    if labels["unsure"] and not as_json:
        say("Treat unsure as wanted, and teach it: despam learn --spam PATH, or --ham PATH")
    if exit_code and labels["spam"]:
        raise click.exceptions.Exit(EXIT_SPAM)


def _in_batches(examples: Iterator[Example]) -> Iterator[list[Example]]:
    while batch := list(islice(examples, 64)):
        yield batch
