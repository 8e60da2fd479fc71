"""The two ways to read: with labels, to learn or measure, and without, to check or forget."""

# Importing pathlib takes longer than reading a mail does.
# ruff: noqa: PTH100, PTH112, PTH113, PTH118, PTH119, PTH120, PTH122, PTH123

import os
import sys
import weakref
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Any

from despam.corpus.example import Example
from despam.corpus.files import read_file, read_files
from despam.corpus.folders import NOT_MESSAGES, Disk, walk
from despam.corpus.index import is_index, listed_mails
from despam.corpus.labels import LabelValues
from despam.corpus.notes import Notes, Table
from despam.corpus.options import ReadOptions
from despam.corpus.reading import Place, Reading, Stream
from despam.corpus.spool import copy_of, is_on_disk
from despam.errors import CorpusError
from despam.verdict import Label

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


class Corpus:
    """Examples, streamed from their files afresh on each iteration."""

    def __init__(
        self, paths: list[tuple[str, Label | None]], options: ReadOptions, needs_labels: bool
    ) -> None:
        self._paths = paths
        self._options = options
        self._needs_labels = needs_labels
        self._values = LabelValues(options)
        self._notes = Notes()
        self._pipes: dict[str, Stream] = {}
        self._given_patterns = {_pattern(path) for path, given in paths if given}

    def __iter__(self) -> Iterator[Example]:
        notes = self._notes = Notes()
        for path, _ in self._paths:
            if path != "-" and not os.access(path, os.F_OK):
                raise CorpusError(f"{path}: there is no such file or folder")
        for path, given in self._paths:
            reading = Reading(self._options, self._values, notes, self._needs_labels, given)
            unread = notes.unread
            try:
                examples = self._read(path, reading)
                if first := next(examples, None):
                    yield first
                    yield from examples
                elif self._needs_labels and notes.unread > unread:
                    raise CorpusError(f"{path} holds no examples; {notes.last_unread}")
                else:
                    notes.add("no messages", path)
            except OSError as error:
                raise CorpusError(f"{error.filename or path}: {error.strerror or error}") from error

    def notes(self) -> list[str]:
        """How the last iteration understood the files, and what it skipped."""
        return self._notes.lines()

    @property
    def tables(self) -> list[Table]:
        """The tables that the last iteration read."""
        return self._notes.tables

    def _read(self, path: str, reading: Reading) -> Iterator[Example]:
        name = os.path.basename(os.path.abspath(path))
        # In `--spam *.eml` the option gets only the first file. The others must not be
        # labelled by their names, unnoticed.
        place = Place(is_named=True, trusts_name=_pattern(path) not in self._given_patterns)
        disk = Disk()
        if path != "-" and os.path.isdir(path):
            files = walk(disk, os.path.join(path, ""), name, None, reading)
            yield from read_files(disk, files, reading)
        elif path == "-" or not os.path.isfile(path):
            yield from read_file(self._pipe(path), path, name, place, reading)
        elif self._needs_labels and NOT_MESSAGES.match(name):
            reading.notes.skip("files that are not messages", path)
        elif name == "index" and is_index(disk, path):
            yield from read_files(disk, listed_mails(disk, path, reading), reading)
        else:
            yield from read_files(disk, [(path, name, place)], reading)

    def _pipe(self, path: str) -> Stream:
        """A pipe can be read only once, so it is copied."""
        if path not in self._pipes:
            if path == "-" and is_on_disk(sys.stdin.buffer) and sys.stdin.buffer.tell() == 0:
                self._pipes[path] = sys.stdin.buffer
            else:
                with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as pipe:
                    self._pipes[path] = copy_of(pipe)
                weakref.finalize(self, self._pipes[path].close)
        self._pipes[path].seek(0)
        return self._pipes[path]


def read_corpus(*paths: PathLike, spam: Paths = (), ham: Paths = (), **options: Any) -> Corpus:
    """Labelled examples. Those in `spam` and `ham` get that label; `options` are ReadOptions'."""
    labelled = [*_labelled(paths, None), *_labelled(spam, "spam"), *_labelled(ham, "ham")]
    return Corpus(labelled, ReadOptions(**options), needs_labels=True)


def read_messages(*paths: PathLike, **options: Any) -> Corpus:
    """As `read_corpus`, but a label that is missing or unknown is None."""
    return Corpus(_labelled(paths, None), ReadOptions(**options), needs_labels=False)


def _labelled(paths: Paths, label: Label | None) -> list[tuple[str, Label | None]]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [(os.fspath(path), label) for path in many]


def _pattern(path: str) -> tuple[str, str]:
    return os.path.dirname(path), os.path.splitext(path)[1]
