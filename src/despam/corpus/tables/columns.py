"""Finds the text and the label among a table's columns, or says which option would."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from despam.corpus.notes import listed, quoted
from despam.corpus.options import position_of
from despam.corpus.reading import Reading
from despam.corpus.tables.names import (
    HAM_NAMES,
    LABEL_NAMES,
    SUBJECT_NAMES,
    TEXT_NAMES,
    VAGUE_LABEL_NAMES,
    plain_name,
)
from despam.corpus.tables.rows import Cells, filled_column, mostly
from despam.errors import CorpusError

_PROSE = re.compile(r"[^\W\d_][^\w\s]*+\s|[^\x00-\u024f]{2}")
_FEW_VALUES = 5
_MOST_TEXT = 0.8


@dataclass(slots=True)
class Columns:
    """A table's first rows, by column."""

    names: list[str]
    rows: Sequence[Cells]
    has_header: bool
    source: str
    reading: Reading

    def label(self) -> int | None:
        reading, labels = self.reading, self.reading.values
        is_needed = reading.needs_labels and not reading.given
        if wanted := reading.options.label_column:
            if is_needed:
                return self._not_reversed(self._given(wanted, "--label-column"))
            return position_of(wanted, self.names)
        named = self._named(LABEL_NAMES)
        valued = [c for c in range(len(self.names)) if self._mostly(c, labels.get)]
        worded = [c for c in valued if any(map(labels.is_word, self._values(c)))]
        # A column of 0 and 1 under another name could as well be "is_read" or "is_ham".
        vague = [c for c in self._named(VAGUE_LABEL_NAMES) if c in valued and self._varies(c)]
        found = (
            [c for c in named if c in valued]
            or [c for c in worded if self._varies(c) or len(self.names) == 2]
            or named
            or (vague if self.has_header else valued)
        )
        meanings = {tuple(map(labels.get, self._values(column))) for column in found}
        if len(meanings) > 1:
            if is_needed:
                raise self.unclear("label", found)
            return None
        return found[0] if found and len(self.names) > 1 else None

    def text(self, label: int | None) -> int:
        if wanted := self.reading.options.text_column:
            return self._given(wanted, "--text-column")
        others = [column for column in range(len(self.names)) if column != label]
        prose = [column for column in others if self._mostly(column, _PROSE.search)]
        named = [[c for c in self._named(pattern) if c != label] for pattern in TEXT_NAMES]
        subjects = self._named(SUBJECT_NAMES)
        found = (
            named[0]
            or [column for column in named[1] if column in prose]
            or [column for column in prose if column not in subjects]
            or subjects
            or named[1]
            or [column for column in others if any(map(str.isalpha, "".join(self._values(column))))]
            or (others if len(self.names) == 1 or not self.has_header else [])
        )
        if len(found) > 1:
            found = [column for column in found if column in prose] or found
            found = self._by_far_longest(found) or found
        if len(found) != 1:
            raise self.unclear("text", found or range(len(self.names)))
        return found[0]

    def subject(self, text: int) -> int | None:
        return next((column for column in self._named(SUBJECT_NAMES) if column != text), None)

    def possible_labels(self, text: int) -> list[int]:
        """Columns with a few values, which may be labels in words that we do not know."""
        return [
            column
            for column in range(len(self.names))
            if column != text and 1 < len(set(self._values(column))) <= _FEW_VALUES
            if len(set(self._values(column))) < len(self._values(column))
            or self._mostly(column, self.reading.values.get)
        ]

    def unclear(self, role: str, columns: Sequence[int]) -> CorpusError:
        remedy = f"name it with --{role}-column"
        if role == "label":
            remedy += ", or label the whole file with --spam or --ham"
        names = listed([self.names[column] for column in columns])
        which = "which of" if len(columns) > 1 else "whether"
        return CorpusError(f"{self.source}: cannot tell {which} {names} is the {role}; {remedy}")

    def _given(self, wanted: str, option: str) -> int:
        column = position_of(wanted, self.names)
        if column is None:
            raise CorpusError(
                f"{self.source} has no column {quoted(wanted)}; "
                f"give {option} one of {listed(self.names)}"
            )
        return column

    def _not_reversed(self, column: int) -> int:
        """Under "is_ham", 1 must not be taken for spam as it is elsewhere."""
        name, labels = self.names[column], self.reading.values
        if HAM_NAMES.fullmatch(plain_name(name)) and not self.reading.options.spam_labels:
            for value in self._values(column):
                if labels.in_label_column(value) == "spam" and not labels.is_word(value):
                    raise CorpusError(
                        f"{self.source}: under {quoted(name)}, {quoted(value)} may mean ham; "
                        "give the two values with --spam-label and --ham-label"
                    )
        return column

    def _named(self, pattern: re.Pattern[str]) -> list[int]:
        plain = (plain_name(name.partition(" (column ")[0]) for name in self.names)
        return [column for column, name in enumerate(plain) if pattern.fullmatch(name)]

    def _values(self, column: int) -> list[str]:
        return filled_column(self.rows, column)

    def _varies(self, column: int) -> bool:
        return len(set(self._values(column))) > 1

    def _mostly(self, column: int, test: Callable[[str], object]) -> bool:
        return mostly(self._values(column), test)

    def _by_far_longest(self, columns: list[int]) -> list[int]:
        """Beside the messages, a column of names, kinds or remarks holds little text."""
        sizes = {column: sum(map(len, set(self._values(column)))) for column in columns}
        return [c for c, size in sizes.items() if size > _MOST_TEXT * sum(sizes.values())]
