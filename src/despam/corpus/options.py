"""What a user can say about files that do not speak for themselves."""

from collections.abc import Sequence
from dataclasses import dataclass

from despam.errors import CorpusError

FORMATS = ("mail", "mbox", "text", "lines", "csv", "tsv", "jsonl", "fasttext")


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Columns and sheets are given by name, or by number from 1."""

    text_column: str | None = None
    label_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    spam_labels: Sequence[object] = ()
    ham_labels: Sequence[object] = ()
    format: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise CorpusError(f"unknown --format {self.format!r}; use one of {', '.join(FORMATS)}")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError):
            raise CorpusError(
                f"unknown --encoding {self.encoding!r}; use a name such as utf-8, cp1252 or gb18030"
            ) from None


def position_of(wanted: str, names: Sequence[str]) -> int | None:
    """The column or sheet that an option means."""
    if wanted in names:
        return names.index(wanted)
    plain = str(wanted).strip().casefold()
    for spellings in (
        [name.strip().casefold() for name in names],
        [str(number + 1) for number in range(len(names))],
    ):
        if plain in spellings:
            return spellings.index(plain)
    return None
