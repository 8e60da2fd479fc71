"""Splits an mbox into mails. Escaped `>From ` lines are left to despam.message."""

import codecs
import re
from collections.abc import Iterator

from despam.corpus.limits import MAX_MESSAGE
from despam.corpus.reading import Stream
from despam.errors import CorpusError

# Not every writer escapes "From " in a body, so a separator must also have a time or a lone
# sender, and a header field on the next line.
ENVELOPE = rb"From (?:[^\n]{0,300}\d:\d\d[^\n]{0,80}|\S{0,300} ?\r?)\n(?=[!-9;-~]{1,80}:|>From )"
SEPARATOR = re.compile(rb"\n" + ENVELOPE)
_LONGEST_SEPARATOR = 512
_BLOCK = 1 << 20


def split_mbox(stream: Stream, source: str) -> Iterator[tuple[int, bytes]]:
    """Each mail, cut to MAX_MESSAGE, with the number of its `From ` line."""
    stream.seek(0)
    block = stream.read(_BLOCK).removeprefix(codecs.BOM_UTF8).lstrip(b" \t")
    mail, unsearched = b"", b"\n"
    line, first_line, has_separator = 0, 1, False
    while True:
        data, start = unsearched + block, 0
        for separator in SEPARATOR.finditer(data):
            mail += data[start : separator.start()]
            if mail and not mail.isspace():
                yield first_line, mail[:MAX_MESSAGE].removesuffix(b"\r")
            line += data.count(b"\n", start, separator.end())
            mail, start, first_line = b"", separator.end(), line - 1
            has_separator = True
        if not block:
            break
        end = max(start, len(data) - _LONGEST_SEPARATOR)
        if len(mail) < MAX_MESSAGE:
            mail += data[start:end]
        line += data.count(b"\n", start, end)
        unsearched, block = data[end:], stream.read(_BLOCK)
    mail += data[start:]
    if mail.endswith((b"\n\n", b"\n\r\n")):
        mail = mail[:-1].removesuffix(b"\r")
    if mail.strip():
        if not has_separator:
            raise CorpusError(
                f"{source}: no line such as 'From ann@example.org Mon Jan 1 10:00:00 2024' starts "
                "a mail; export the mailbox again or, if it is one mail, use --format mail"
            )
        yield first_line, mail[:MAX_MESSAGE]
