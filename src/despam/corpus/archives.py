"""Reads zip, tar and compressed files in place, within the limits on expansion and nesting."""

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from despam.corpus.limits import FREE_EXPANSION, MAX_EXPANSION, MAX_FOLDER_DEPTH, MAX_NESTING
from despam.corpus.reading import Stream
from despam.corpus.spool import spooled
from despam.errors import CorpusError

_DECOMPRESSORS: dict[str, Callable[[Stream], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_DAMAGE = (EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


@dataclass(slots=True)
class Allowance:
    """What is left for an outermost archive and all that it holds."""

    source: str
    size: int
    depth: int = 0

    @classmethod
    def of(cls, stream: Stream, source: str) -> "Allowance":
        return cls(source, max(FREE_EXPANSION, MAX_EXPANSION * stream.seek(0, io.SEEK_END)))

    def spend(self, size: int) -> None:
        self.size -= size
        if self.size < 0:
            raise CorpusError(
                f"{self.source} expands to over {MAX_EXPANSION} times its size; "
                "if you trust it, unpack it first"
            )

    @contextmanager
    def inside(self, source: str) -> Iterator[None]:
        """Go one archive deeper, and name that archive if it proves damaged."""
        if self.depth == MAX_NESTING:
            raise CorpusError(f"{source}: archives lie over {MAX_NESTING} deep; unpack them first")
        self.depth += 1
        try:
            yield
        except (*_DAMAGE, OSError, NotImplementedError, UnicodeDecodeError) as error:
            reason = str(error).partition("\n")[0]
            raise CorpusError(
                f"{source} cannot be unpacked ({reason}); fetch it again or unpack it first"
            ) from error
        finally:
            self.depth -= 1


class Archive:
    """An archive's members as a tree. Paths start with the archive's own."""

    def __init__(self, source: str, members: dict[str, Callable[[], Any]]) -> None:
        self._source = source
        self._openers: dict[str, Callable[[], Any]] = {}
        self._files: dict[str, set[str]] = defaultdict(set)
        self._folders: dict[str, set[str]] = defaultdict(set)
        for member, opener in members.items():
            path = self._path(member.replace("\\", "/"))
            *parents, name = path[len(source) + 1 :].split("/")
            folder = source + "/"
            for parent in parents[: MAX_FOLDER_DEPTH + 1]:
                self._folders[folder].add(parent)
                folder += parent + "/"
            if name:
                self._files[folder].add(name)
                self._openers[path] = opener

    def __len__(self) -> int:
        return len(self._openers)

    def contents(self, folder: str) -> tuple[list[str], list[str]]:
        return list(self._files[folder]), list(self._folders[folder])

    def find(self, folder: str, relative: str) -> str | None:
        path = self._path(f"{folder[len(self._source) :]}/{relative}")
        return path if path in self._openers else None

    def open(self, path: str) -> Stream:
        return cast(Stream, self._openers[path]())

    def _path(self, member: str) -> str:
        return self._source + posixpath.normpath("/" + member.lstrip("/"))


@contextmanager
def open_archive(stream: Stream, kind: str, source: str, allowance: Allowance) -> Iterator[Archive]:
    # An index jumps about among the members, which a compressed stream cannot do quickly.
    with spooled(stream) as file:
        if kind == "zip":
            with zipfile.ZipFile(file) as zipped:
                entries = [entry for entry in zipped.infolist() if entry.filename[-1:] not in "/\\"]
                if any(entry.flag_bits & 1 for entry in entries):
                    raise CorpusError(f"{source} needs a password; unpack it first")
                allowance.spend(sum(entry.file_size for entry in entries))
                yield Archive(source, {e.filename: partial(zipped.open, e) for e in entries})
        else:
            with tarfile.open(fileobj=file, mode="r:") as tar:
                members = [member for member in tar if member.isfile() or member.islnk()]
                allowance.spend(sum(member.size for member in members if member.issparse()))
                file.seek(tar.offset)
                # tarfile takes a cut or damaged header for the end of the archive.
                if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                    raise tarfile.ReadError("it ends early")
                yield Archive(source, {m.name: partial(_open_member, tar, m) for m in members})


def _open_member(tar: tarfile.TarFile, member: tarfile.TarInfo) -> Stream | None:
    try:
        return tar.extractfile(member)
    except (KeyError, RecursionError):
        raise tarfile.ReadError("a link in it leads nowhere") from None


def decompressed(stream: Stream, kind: str, allowance: Allowance) -> Stream:
    stream.seek(0)
    return io.BufferedReader(_Metered(_DECOMPRESSORS[kind](stream), allowance))


class _Metered(io.RawIOBase):
    """Pays for each byte of a stream when it is first read."""

    def __init__(self, stream: io.BufferedIOBase, allowance: Allowance) -> None:
        self._stream = stream
        self._allowance = allowance
        self._paid = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        unpaid = max(0, self._stream.tell() - self._paid)
        self._paid += unpaid
        self._allowance.spend(unpaid)
        return size
