"""Writes a row for each message to one file, which appears only once it is whole."""

import os
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path

from despam.bulk.batches import in_batches
from despam.bulk.checking import check_batch, verdict_fields
from despam.bulk.formats import Csv, Format, JsonLines
from despam.bulk.layout import Layout
from despam.bulk.workers import Workers
from despam.corpus import Corpus, Example
from despam.errors import DespamError
from despam.files import replacing

Counts = Generator[Counter[str], None, None]  # The labels given, a piece of work at a time.


def format_for(path: Path) -> type[Format]:
    match path.suffix.lower():
        case ".csv":
            return Csv
        case ".jsonl" | ".ndjson":
            return JsonLines
        case ".parquet" | ".pq":
            from despam.bulk.parquet import Parquet

            return Parquet
    raise DespamError(f"cannot tell a format from {path}; end it in .csv, .jsonl or .parquet")


def refuse_to_replace(path: Path, inputs: Iterable[str | Path]) -> None:
    """A file in a folder that is read is an input too, and so is one redirected to stdin."""
    target = path.resolve()
    if not target.is_file():
        return
    places = [place.stat() for place in (target, *target.parents)]
    for given in inputs:
        with suppress(OSError):
            read = os.fstat(0) if given == "-" else Path(given).stat()
            if any(os.path.samestat(read, place) for place in places):
                raise DespamError(f"{path} is read by this command; name another --output")


def write_file(
    workers: Workers,
    corpus: Corpus,
    examples: Iterable[Example],
    path: Path,
    kind: type[Format],
    explain: bool,
    taken: Sequence[str] = (),
) -> Counts:
    """`examples` are the corpus's, and perhaps more. No verdict column gets a `taken` name."""
    with replacing(path) as draft:
        batches = in_batches(examples, with_columns=True, explain=explain)
        names, schema = None, None
        if first := next(batches, None):
            names, schema = first.names, None if first.arrow is None else first.arrow.schema
            batches = chain([first], batches)
        elif corpus.tables:
            names, schema = corpus.tables[0].columns, corpus.tables[0].schema
        layout = Layout.of(names, schema, verdict_fields(workers.judge, explain), taken)
        is_for_spreadsheet = any(table.is_from_spreadsheet for table in corpus.tables)
        form = kind(layout._replace(is_for_spreadsheet=is_for_spreadsheet))
        admitted = (layout.admit(batch, form.may_grow) for batch in batches)
        work = partial(check_batch, form.render, explain)
        with form.writer(draft) as write, closing(workers.map(work, admitted)) as results:
            for labels, output in results:
                write(output)
                yield labels
        # A link in a folder may have led to it.
        refuse_to_replace(path, (table.source for table in corpus.tables))
