"""Reads messages that come as ready-made word vectors: MATLAB matrices and their vocabulary."""

import zlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from despam.errors import CorpusError
from despam.extras import needs_extra
from despam.message import Message
from despam.models.base import IsSpam

_VARIABLES = (("X", "y"), ("Xtest", "ytest"))


@dataclass(slots=True)
class StemmedMessage(Message):
    """Its text is the words of a vector, one a line, which `svm` must not stem a second time."""


def read_vectors(path: str | PathLike[str]) -> tuple[NDArray[np.bool_], IsSpam]:
    """Which words each message has, a row a message, and which messages are spam."""
    with needs_extra("workbench"):
        from scipy.io.matlab import MatReadError, loadmat
        from scipy.sparse import issparse
    with Path(path).open("rb") as file:
        try:
            variables = loadmat(file, variable_names=sum(_VARIABLES, ()))
        except NotImplementedError as error:
            raise CorpusError(f"{path} is in MATLAB's 7.3 format; save it with -v7") from error
        except (MatReadError, OSError, ValueError, TypeError, IndexError, zlib.error) as error:
            raise CorpusError(f"{path} is damaged or is not a MATLAB file") from error
    names = next((pair for pair in _VARIABLES if set(pair) <= variables.keys()), None)
    if names is None:
        raise CorpusError(f"{path} must hold the matrices X and y, or Xtest and ytest")
    matrix, labels = (
        variables[name].toarray() if issparse(variables[name]) else variables[name]
        for name in names
    )
    if matrix.ndim != 2 or matrix.dtype.kind not in "buif" or len(matrix) != labels.size:
        raise CorpusError(f"{path}: {names[0]} must have a row of numbers for each of {names[1]}")
    if labels.dtype.kind not in "buif" or not any(np.isin(labels, (1, h)).all() for h in (0, -1)):
        raise CorpusError(f"{path}: {names[1]} must hold 1 for spam and 0 for ham")
    return matrix > 0, labels.ravel() == 1


def read_vocabulary(path: str | PathLike[str]) -> list[str]:
    """The words of a file with `index<TAB>word` lines, counted from 1, or with a word a line."""
    try:
        lines = Path(path).read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise CorpusError(f"{path} is not UTF-8 text; save the vocabulary as UTF-8") from error
    rows = [row for line in lines if (row := line.lower().split())]
    if all(len(row) == 2 and row[0].isdecimal() for row in rows):
        rows.sort(key=lambda row: int(row[0]))
        if [int(row[0]) for row in rows] != list(range(1, len(rows) + 1)):
            raise CorpusError(f"{path} must number its words from 1, with no gap or repeat")
    elif any(len(row) != 1 for row in rows):
        raise CorpusError(f"every line of {path} must be an index, a tab and a word")
    words = [row[-1] for row in rows]
    if not words or len(set(words)) < len(words):
        raise CorpusError(f"{path} must list one or more words, each of them once")
    return words


def vector_messages(matrix: NDArray[np.bool_], vocabulary: str | PathLike[str]) -> list[Message]:
    """Messages that any model can read, and that `svm` reads as exactly these rows."""
    words = np.array(read_vocabulary(vocabulary), object)
    if len(words) != matrix.shape[1]:
        raise CorpusError(
            f"the vectors have {matrix.shape[1]} columns, but {vocabulary} has {len(words)} words; "
            "give the vocabulary that they were made with"
        )
    return [StemmedMessage("\n".join(words[row > 0])) for row in matrix]
