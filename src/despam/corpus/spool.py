"""Gives random access to a stream that has none, or only a slow one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from despam.corpus.reading import Stream

_IN_MEMORY = 1 << 24
_BLOCK = 1 << 20


def copy_of(stream: Stream) -> Stream:
    """The rest of the stream, in memory if it is small, else in a nameless, private file."""
    block = stream.read(_IN_MEMORY)
    if len(block) < _IN_MEMORY:
        return io.BytesIO(block)
    import tempfile

    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        while block:
            copy.write(block)
            block = stream.read(_BLOCK)
    except BaseException:
        copy.close()
        raise
    copy.seek(0)
    return copy


def is_on_disk(stream: Stream) -> bool:
    return isinstance(getattr(stream, "raw", stream), io.FileIO) and stream.seekable()


@contextmanager
def spooled(stream: Stream) -> Iterator[Stream]:
    """The stream from its start, copied unless it is a plain file."""
    stream.seek(0)
    if is_on_disk(stream):
        yield stream
    else:
        with copy_of(stream) as copy:
            yield copy
