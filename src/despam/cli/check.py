"""`despam check`"""

import os
import sys
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from despam.bulk.batches import in_batches
from despam.bulk.checking import Render, check_batch, verdict_fields
from despam.bulk.json_lines import json_lines
from despam.bulk.workers import Workers
from despam.cli.bulk_options import cluster_option, jobs_option, require_one_place
from despam.cli.corpus_options import read_options
from despam.cli.messages import given_messages, given_paths, paths_argument, text_option, with_texts
from despam.cli.options import filter_options, json_option, open_filter
from despam.cli.terminal import json_line, say, with_progress
from despam.cli.verdicts import as_text
from despam.corpus import Example, read_messages

EXIT_SPAM = 1
_LABELS = ("spam", "ham", "unsure")


@click.command()
@paths_argument
@text_option
@click.option("--explain", is_flag=True, help="Show the words and fields that weighed most.")
@json_option
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="Write a row for each message to a .csv, .jsonl or .parquet file, "
    "or a Parquet data set to a FOLDER/.",
)
@click.option("--exit-code", is_flag=True, help="Exit with 1 if any message is spam.")
@jobs_option(help="Check in at most N processes. Default: one a core, once the input proves big.")
@cluster_option
@filter_options
@read_options
def check(
    paths: Sequence[str],
    texts: Sequence[str],
    explain: bool,
    as_json: bool,
    output: str | None,
    exit_code: bool,
    jobs: int | None,
    cluster: str | None,
    **options: Any,
) -> None:
    """Say whether each message is spam, ham or unsure.

    PATH is a mail, a mailbox, a folder, a table or an archive; - is standard input.
    """
    require_one_place(jobs, cluster)
    paths, filter_files = given_paths(paths, texts), (options["store"], options["model"])
    workers = Workers(open_filter(options).frozen(), jobs, cluster)
    if output is None:
        counts = _print(workers, given_messages(paths, texts, options), explain, as_json)
    else:
        counts = _write(workers, paths, texts, output, explain, options, filter(None, filter_files))
    with closing(counts):
        # Verdicts that scroll past are their own progress bar.
        labels = _total(
            counts, sys.stderr.isatty() and not (output is None and sys.stdout.isatty())
        )
    if output is not None and as_json:
        click.echo(json_line({"output": output, **{label: labels[label] for label in _LABELS}}))
    elif output is not None:
        found = ", ".join(f"{labels[label]:,} {label}" for label in _LABELS)
        say(f"Wrote {found} to {output}.")
    elif labels["unsure"] and not as_json:
        say("Treat unsure as wanted, and teach it: despam learn --spam PATH, or --ham PATH")
    if exit_code and labels["spam"]:
        raise click.exceptions.Exit(EXIT_SPAM)


def _print(
    workers: Workers, examples: Iterable[Example], explain: bool, as_json: bool
) -> Generator[Counter[str], None, None]:
    render: Render = partial(as_text, sys.stdout.isatty())
    if as_json:
        fields = verdict_fields(workers.judge, explain)
        render = partial(json_lines, {field: field for field in fields})
    batches = in_batches(examples, with_columns=False, explain=explain)
    with closing(workers.map(partial(check_batch, render, explain), batches)) as results:
        for labels, lines in results:
            click.echo(lines, nl=False, color=True)  # So that click need not search for colours.
            yield labels


def _write(
    workers: Workers,
    paths: Sequence[str],
    texts: Sequence[str],
    output: str,
    explain: bool,
    options: dict[str, Any],
    filter_files: Iterable[str | Path],
) -> Generator[Counter[str], None, None]:
    from despam.bulk.output import format_for, refuse_to_replace, write_file

    path = Path(output)
    if output.endswith(("/", os.sep)) and not texts:
        from despam.bulk.data_set import write_data_set

        return write_data_set(workers, paths, path, explain, options, say)
    if path.is_dir() or output.endswith(("/", os.sep)):
        raise click.UsageError("--output is a file, or FOLDER/ for nothing but Parquet files")
    refuse_to_replace(path, [*paths, *filter_files])
    corpus = read_messages(*paths, **options)
    return write_file(workers, corpus, with_texts(corpus, texts), path, format_for(path), explain)


def _total(counts: Iterator[Counter[str]], shows_progress: bool) -> Counter[str]:
    """Add up the labels, under a progress bar if there is more than one piece of work."""
    first = list(islice(counts, 2))
    if shows_progress and len(first) > 1:
        labels = chain.from_iterable(count.elements() for count in chain(first, counts))
        return Counter(with_progress(labels, "Checking"))
    return sum(chain(first, counts), Counter())
