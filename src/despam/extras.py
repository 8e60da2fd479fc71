"""Optional dependencies, imported only by the feature that needs them."""

from collections.abc import Iterator
from contextlib import contextmanager

from despam.errors import DespamError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into the command that installs the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise DespamError(
            f"{package} is not installed; in despam's folder, run: pip install '.[{extra}]'"
        ) from error
