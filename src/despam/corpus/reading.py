"""The state that the parts of the reader share."""

from dataclasses import dataclass
from typing import IO, Protocol

from despam.corpus.labels import LabelValues, label_of_name
from despam.corpus.notes import Notes
from despam.corpus.options import ReadOptions
from despam.errors import CorpusError
from despam.verdict import Label

Stream = IO[bytes]


class Tree(Protocol):
    """Folders and files, on disk or in an archive. A folder's path ends in a separator."""

    def contents(self, folder: str) -> tuple[list[str], list[str]]:
        """The names of the files, and those of the folders."""

    def find(self, folder: str, relative: str) -> str | None:
        """The path of a file, if it is there."""

    def open(self, path: str) -> Stream: ...


@dataclass(frozen=True, slots=True)
class Place:
    """What a file's surroundings say about it."""

    label: Label | None = None
    is_named: bool = False  # The user named this very file.
    holds_mail: bool = False  # Each file is one mail, as in a Maildir.
    trusts_name: bool = True  # The file's own name may label it.

    def label_of_one(self, name: str) -> Label | None:
        """A message is corrected by moving it to the other folder, under the same name."""
        return self.label or self.label_of_many(name)

    def label_of_many(self, name: str) -> Label | None:
        """A file of many messages is like a folder: the nearest name counts."""
        return (label_of_name(name) if self.trusts_name else None) or self.label


@dataclass(frozen=True, slots=True)
class Reading:
    """One pass over one path. `given` is the label that came with --spam or --ham."""

    options: ReadOptions
    values: LabelValues
    notes: Notes
    needs_labels: bool
    given: Label | None

    def label(self, found: Label | None, source: str) -> Label | None:
        """The label for a file whose messages carry none of their own."""
        label = self.given or found
        if label is None and self.needs_labels:
            raise CorpusError(
                f"{source} has no label; put --spam or --ham before each path, "
                "or keep messages in folders named spam and ham"
            )
        return label
