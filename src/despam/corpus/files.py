"""Turns a file of any format, or a folder of them, into examples."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from despam.corpus.example import Example
from despam.corpus.folders import walk
from despam.corpus.formats import ARCHIVES, COMPRESSED, HEAD, format_of
from despam.corpus.limits import MAX_MESSAGE
from despam.corpus.mbox import split_mbox
from despam.corpus.reading import Place, Reading, Stream, Tree
from despam.corpus.spool import copy_of
from despam.errors import CorpusError
from despam.verdict import Label

if TYPE_CHECKING:
    from despam.corpus.archives import Allowance

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_COMPRESSED_SUFFIX = re.compile(r"\.(?:gz|bz2|xz)$", re.IGNORECASE)


def read_files(
    tree: Tree,
    files: Iterable[tuple[str, str, Place]],
    reading: Reading,
    allowance: "Allowance | None" = None,
) -> Iterator[Example]:
    for path, name, place in files:
        with tree.open(path) as stream:
            yield from read_file(stream, path, name, place, reading, allowance)


def read_file(
    stream: Stream,
    source: str,
    name: str,
    place: Place,
    reading: Reading,
    allowance: "Allowance | None" = None,
) -> Iterable[Example]:
    """The parts that only other formats need are imported late, so that one mail reads fast."""
    head = stream.read(HEAD)
    kind = format_of(name, head, place, reading.options.format)
    if head.startswith(_UTF16_MARKS):
        start = head.decode("utf-16", "replace").encode()
        if format_of(name, start, place, reading.options.format) in ("mail", "mbox"):
            return _read_utf16_mail(stream, source, name, place, reading)
    if kind == "mail":
        if len(head) == HEAD:
            head += stream.read(MAX_MESSAGE - HEAD)
        # Reading a label off the name takes half as long as reading the file.
        found = place.label_of_one(name) if reading.needs_labels else place.label
        return (Example(head, reading.label(found, source), source),)
    if kind == "mbox":
        if b"\n" not in head and b"\r" in head:
            raise CorpusError(f"{source}: its lines end in CR alone; save it with LF or CRLF")
        return _read_mbox(stream, source, place.label_of_many(name), reading)
    if kind in (*COMPRESSED, *ARCHIVES, "sheet"):
        return _read_container(stream, str(kind), source, name, place, reading, allowance)
    from despam.corpus.texts import read_texts

    return read_texts(stream, kind, source, name, place, reading)


def _read_utf16_mail(
    stream: Stream, source: str, name: str, place: Place, reading: Reading
) -> Iterator[Example]:
    """PowerShell saves mail as UTF-16, which no mail parser takes."""
    stream.seek(0)
    with copy_of(cast(Stream, codecs.EncodedFile(stream, "utf-8", "utf-16", "replace"))) as copy:
        yield from read_file(copy, source, name, place, reading)


def _read_mbox(
    stream: Stream, source: str, found: Label | None, reading: Reading
) -> Iterator[Example]:
    for line, mail in split_mbox(stream, source):
        yield Example(mail, reading.label(found, source), f"{source}:{line}")


def _read_container(
    stream: Stream,
    kind: str,
    source: str,
    name: str,
    place: Place,
    reading: Reading,
    allowance: "Allowance | None",
) -> Iterator[Example]:
    from despam.corpus.archives import Allowance, decompressed, open_archive

    allowance = allowance or Allowance.of(stream, source)
    with allowance.inside(source):
        if kind in COMPRESSED:
            inner_name = _COMPRESSED_SUFFIX.sub("", name)
            with decompressed(stream, kind, allowance) as inner:
                yield from read_file(inner, source, inner_name, place, reading, allowance)
        elif kind == "sheet":
            from despam.corpus.tables.sheets import read_sheets

            yield from read_sheets(stream, source, place.label_of_many(name), reading, allowance)
        else:
            with open_archive(stream, kind, source, allowance) as archive:
                label = place.label_of_many(name)
                files = walk(archive, source + "/", "", label, reading)
                if len(archive) == 1 and place.is_named:
                    files = ((path, own, replace(at, is_named=True)) for path, own, at in files)
                yield from read_files(archive, files, reading, allowance)
