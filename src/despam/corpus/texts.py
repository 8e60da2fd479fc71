"""Reads what is neither mail nor an archive: a table, a text a line, or one text."""

import codecs
import re
from collections.abc import Iterable, Iterator

from despam.corpus.decoding import encoding_of, read_lines, read_start
from despam.corpus.example import Example
from despam.corpus.formats import HEAD, suffix_of
from despam.corpus.labels import label_of_name
from despam.corpus.limits import MAX_MESSAGE
from despam.corpus.reading import Place, Reading, Stream
from despam.corpus.tables import read_table
from despam.corpus.tables.delimited import delimited_rows, find_delimiter
from despam.corpus.tables.parquet import parquet_rows
from despam.corpus.tables.records import fasttext_rows, json_rows
from despam.errors import CorpusError
from despam.verdict import Label

_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
_FASTTEXT = re.compile(r"\s*+(?:[^\t,;|\n]* )?__label__[^\s,;|]+\s")
_TEXT_SUFFIXES = ("txt", "text")


def read_texts(
    stream: Stream, kind: str | None, source: str, name: str, place: Place, reading: Reading
) -> Iterable[Example]:
    label = place.label_of_many(name)
    if kind == "parquet":
        return read_table(parquet_rows(stream, source), source, label, reading)
    encoding = None if kind == "other" else encoding_of(stream, source, reading)
    is_declared = kind != "other" and (kind is not None or suffix_of(name) in _TEXT_SUFFIXES)
    if encoding is None and not is_declared:
        return _read_unknown(stream, source, place, reading)
    encoding = encoding or "utf-8"
    start = read_start(stream, encoding, HEAD)
    if not start and not is_declared:
        # Thunderbird's empty folders are empty files, but an empty mail must get a verdict.
        is_mail = place.is_named and not reading.needs_labels
        return [Example(b"", None, source)] if is_mail else []
    lines = read_lines(stream, encoding, source)
    if kind == "jsonl" or (kind is None and _JSON.match(start)):
        return read_table(json_rows(lines, source), source, label, reading)
    if kind == "fasttext" or (kind is None and _FASTTEXT.match(start)):
        return read_table(fasttext_rows(lines), source, label, reading)
    if kind not in ("text", "lines") and (delimiter := find_delimiter(start, kind, place, reading)):
        rows = delimited_rows(lines, delimiter, start, source, reading)
        rows.is_from_spreadsheet = codecs.lookup(encoding).name != "utf-8"
        return read_table(rows, source, label, reading)

    if not place.is_named and reading.needs_labels and not (reading.given or label):
        reading.notes.give_up("text files with no label; name them with --spam or --ham", source)
        return ()
    kind = kind or _layout(name, place, reading)
    if kind == "lines":
        return _read_lines(lines, source, label, reading)
    if kind == "text":
        reading.notes.add("read as one message a file (--format lines changes that)", source)
        text = read_start(stream, encoding, MAX_MESSAGE).strip()
        return [Example(text, reading.label(place.label_of_one(name), source), source)]
    return _read_unknown(stream, source, place, reading)


def _layout(name: str, place: Place, reading: Reading) -> str | None:
    """Whether plain text is a message a line, or one message. Among mails, it is neither."""
    if place.is_named:
        return "lines"
    # spam-samples.txt is a list, but spam/spam.txt and spam-17.txt are each one of many.
    is_list = not (place.label or reading.given or any(map(str.isdigit, name)))
    if is_list and label_of_name(name):
        return "lines"
    return "text" if suffix_of(name) in _TEXT_SUFFIXES else None


def _read_lines(
    lines: Iterable[str], source: str, found: Label | None, reading: Reading
) -> Iterator[Example]:
    reading.notes.add("read as a message a line (--format text changes that)", source)
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            yield Example(text, reading.label(found, source), f"{source}:{number}")


def _read_unknown(stream: Stream, source: str, place: Place, reading: Reading) -> list[Example]:
    if not place.is_named:
        reading.notes.give_up("files in no known format (--format reads them)", source)
        return []
    if reading.needs_labels:
        raise CorpusError(
            f"{source} is in no format that despam knows; save it as CSV or mbox, or use --format"
        )
    stream.seek(0)
    return [Example(stream.read(MAX_MESSAGE), None, source)]
