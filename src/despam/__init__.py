"""A learning spam filter for mail, SMS and comments in any language."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from despam.errors import DespamError
from despam.verdict import Clue, Explanation, Verdict

if TYPE_CHECKING:
    from despam.corpus import read_corpus
    from despam.spam_filter import SpamFilter

__all__ = ["Clue", "DespamError", "Explanation", "SpamFilter", "Verdict", "read_corpus"]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {"SpamFilter": "despam.spam_filter", "read_corpus": "despam.corpus"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'despam' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
