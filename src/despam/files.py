"""Writing a file so that a failed run leaves the earlier one intact."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from despam.errors import DespamError

OWNER_ONLY = 0o600


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield an empty file beside `path`, which takes its place if the block succeeds."""
    target = replaceable(path)
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    draft.touch(mode, exist_ok=False)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def replaceable(path: Path) -> Path:
    """The file that the path leads to. Renaming over a link or a device would destroy it."""
    target = path.resolve()
    if path.exists() and not target.is_file():
        raise DespamError(f"cannot write {path}: it is not a regular file; name another")
    if not os.access(target.parent, os.W_OK):
        raise DespamError(f"cannot write {path}: its folder is missing or read-only; name another")
    return target
