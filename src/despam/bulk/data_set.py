"""Checks a Parquet data set. Workers read and write its files, and only counts come back."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from despam.bulk.output import Counts, write_file
from despam.bulk.parquet import Parquet
from despam.bulk.workers import Workers
from despam.corpus import read_messages
from despam.corpus.folders import NOT_MESSAGES
from despam.errors import CorpusError, DespamError

if TYPE_CHECKING:
    from despam.judge import Judge

_BIG = 1 << 22  # Bytes of Parquet that are sure to repay the start of other processes.
_SHARE_THEM = "give every machine the data and the output's folder, under the same paths"


class Part(NamedTuple):
    source: Path
    target: Path
    partition_keys: list[str]  # Readers make a column of a folder such as day=3.


def write_data_set(
    workers: Workers,
    paths: Sequence[str],
    folder: Path,
    explain: bool,
    options: dict[str, Any],
    on_note: Callable[[str], None],
) -> Counts:
    """Write a file for each file, under the same relative path."""
    sources = _sources(paths, folder)
    options = _with_text_column(list(sources.values()), options, on_note)
    is_big = len(sources) > 1 and sum(path.stat().st_size for path in sources.values()) > _BIG
    with _creating(folder) as draft:
        parts = [Part(source, draft / name, _keys(name)) for name, source in sources.items()]
        for part in parts:
            part.target.parent.mkdir(parents=True, exist_ok=True)
        work = partial(_check_part, explain, options)
        with closing(workers.map(work, parts, is_big or bool(workers.cluster))) as results:
            yield from results
        if not all(part.target.is_file() for part in parts):
            raise DespamError(f"the workers wrote to another disk; {_SHARE_THEM}")
        for unfinished in draft.rglob(".*.part"):  # Left by a lost worker.
            unfinished.unlink()


def _check_part(explain: bool, options: dict[str, Any], judge: "Judge", part: Part) -> Counter[str]:
    if not (part.source.exists() and part.target.parent.exists()):
        raise DespamError(f"a worker cannot see {part.source} or the output; {_SHARE_THEM}")
    corpus, alone = read_messages(part.source, **options), Workers(judge, jobs=1)
    counts = write_file(alone, corpus, corpus, part.target, Parquet, explain, part.partition_keys)
    return sum(counts, Counter())


def _sources(paths: Sequence[str], output: Path) -> dict[Path, Path]:
    """Each Parquet file, by the path that it gets in the output."""
    sources: dict[Path, Path] = {}
    for given in map(Path, paths):
        if output.resolve().is_relative_to(given.resolve()):
            raise DespamError(f"{output} would become part of {given}; name another --output")
        for file in sorted(_files(given)) if given.is_dir() else [given]:
            if not _is_parquet(file):
                raise CorpusError(
                    f"{file} is no Parquet file, so the output cannot be a folder; "
                    "end --output in .csv, .jsonl or .parquet"
                )
            name = file.relative_to(given if given.is_dir() else given.parent)
            if name in sources:
                raise CorpusError(f"two files would be written as {name}; check them apart")
            sources[name] = file.absolute()
    if not sources:
        raise CorpusError("there are no Parquet files to check; name a folder of them")
    return sources


def _files(folder: Path) -> Iterator[Path]:
    """As for other readers of data sets, names that start with . or _ are no data."""
    for path in folder.iterdir():
        if path.name[0] not in "._" and not NOT_MESSAGES.match(path.name):
            yield from _files(path) if path.is_dir() else [path]


def _is_parquet(path: Path) -> bool:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _keys(name: Path) -> list[str]:
    return [folder.partition("=")[0] for folder in name.parent.parts if "=" in folder]


def _with_text_column(
    sources: list[Path], options: dict[str, Any], on_note: Callable[[str], None]
) -> dict[str, Any]:
    """Settle the column once, so that all parts agree."""
    corpus = read_messages(*sources, **options)
    if next(iter(corpus), None) is None:
        return options
    for note in corpus.notes():
        on_note(note)
    return {**options, "text_column": corpus.tables[-1].text_column}


@contextmanager
def _creating(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder, which gets the name of `folder` if the block succeeds."""
    target = folder.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise DespamError(f"{folder} is there already; remove it, or name another --output")
    if not os.access(target.parent, os.W_OK):
        raise DespamError(f"cannot write {folder}: its folder is missing or read-only")
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    draft.mkdir()
    try:
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
