"""Turns a text file into lines, a block at a time."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain

from despam.corpus.limits import MAX_LINE
from despam.corpus.reading import Reading, Stream
from despam.errors import CorpusError

_BLOCK = 1 << 18
_SAMPLE = 1 << 22
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("koi8-r", "iso8859-1", "gb18030", "big5", "cp949", "cp932", "euc-jp"),
)


def encoding_of(stream: Stream, source: str, reading: Reading) -> str | None:
    """None means that the file is not text."""
    if reading.options.encoding:
        return reading.options.encoding
    import chardet

    stream.seek(0)
    found = chardet.detect(stream.read(_SAMPLE), max_bytes=_SAMPLE, include_encodings=_ENCODINGS)
    # What starts as ASCII may go on as UTF-8.
    encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    if encoding and not encoding.lower().startswith("utf-8"):
        reading.notes.add(f"read as {encoding} (--encoding changes that)", source)
    return encoding


def read_lines(stream: Stream, encoding: str, source: str) -> Iterator[str]:
    """The lines from the start of the file, each ending in a line feed."""
    return chain.from_iterable(_blocks_of_lines(stream, encoding, source))


def read_start(stream: Stream, encoding: str, size: int) -> str:
    """The text of the first `size` bytes, where a character may be cut in two."""
    stream.seek(0)
    text = stream.read(size).decode(encoding, "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _blocks_of_lines(stream: Stream, encoding: str, source: str) -> Iterator[Iterator[str]]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    stream.seek(0)
    number, unfinished, at_end = 1, "", False
    while not at_end:
        block = stream.read(_BLOCK)
        at_end = not block
        try:
            text = unfinished + decoder.decode(block, at_end)
        except UnicodeError as error:
            number += block.count(b"\n", 0, getattr(error, "start", 0))
            raise CorpusError(
                f"{source}:{number}: the text is not {encoding}; "
                "name its encoding with --encoding, such as cp1252 or gb18030"
            ) from None
        if number == 1:
            text = text.removeprefix("\ufeff")
        if at_end and text:
            text = text.removesuffix("\n") + "\n"
        if len(text) > MAX_LINE and text.find("\n", 0, MAX_LINE + 1) < 0:
            raise CorpusError(
                f"{source}:{number}: the line is longer than {MAX_LINE:,} characters; "
                "if the file is one message, use --format text"
            )
        end = text.rfind("\n") + 1
        unfinished = text[end:]
        number += text.count("\n")
        yield io.StringIO(text[:end])
