"""A TREC index: a line of `label path` for each mail, in order of arrival."""

import os
import re
from collections.abc import Iterator

from despam.corpus.decoding import encoding_of, read_lines
from despam.corpus.labels import unknown_label
from despam.corpus.notes import quoted
from despam.corpus.reading import Place, Reading, Tree
from despam.errors import CorpusError

_FIRST_LINE = re.compile(rb"\W*(?:spam|ham)[ \t]+\S", re.IGNORECASE)


def is_index(tree: Tree, path: str) -> bool:
    with tree.open(path) as stream:
        # Without its zero bytes, the start of UTF-16 reads like ASCII.
        return bool(_FIRST_LINE.match(stream.read(200).replace(b"\0", b"")))


def find_index(tree: Tree, folder: str, files: list[str], folders: list[str]) -> str | None:
    """TREC's own corpora keep the mails in data/, and the index of all of them in full/."""
    relative = "index" if "index" in files else "full/index" if "full" in folders else None
    path = relative and tree.find(folder, relative)
    return path if path and is_index(tree, path) else None


def listed_mails(tree: Tree, index: str, reading: Reading) -> Iterator[tuple[str, str, Place]]:
    """The path, name and place of each mail, once."""
    reading.notes.add("read the mails that this index lists, in its order, and no others", index)
    folder = os.path.dirname(index)  # noqa: PTH120
    places: dict[str, Place] = {}
    seen: set[str] = set()
    for number, line in enumerate(_lines(tree, index, reading), 1):
        if line.isspace():
            continue
        value, *rest = line.split(None, 1)
        relative = "".join(rest).strip().replace("\\", "/")
        if value not in places:
            label = reading.values.get(value)
            if label is None and reading.needs_labels and not reading.given:
                raise unknown_label(f"{index}:{number}", value)
            places[value] = Place(label, holds_mail=True, trusts_name=False)
        path = tree.find(folder, relative)
        if path is None:
            raise CorpusError(
                f"{index}:{number}: there is no file {quoted(relative)}; mend or remove the line"
            )
        if path not in seen:
            seen.add(path)
            yield path, "", places[value]


def _lines(tree: Tree, index: str, reading: Reading) -> Iterator[str]:
    with tree.open(index) as stream:
        yield from read_lines(stream, encoding_of(stream, index, reading) or "utf-8", index)
