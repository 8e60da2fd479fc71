"""Reads the vectors of chosen words from a word2vec file, which may be gigabytes long."""

from collections.abc import Container, Iterator
from io import BufferedReader
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from despam.errors import ModelError
from despam.models.words import Tokeniser

Vector = NDArray[np.float32]


def read_word2vec(path: Path, wanted: Container[str], tokenise: Tokeniser) -> dict[str, Vector]:
    """Of entries that read as one word ("Free", "free") the first is kept: it is the commonest."""
    is_binary = path.suffix.lower() == ".bin"
    found: dict[str, Vector] = {}
    try:
        with path.open("rb") as file:
            for entry, numbers in _binary_entries(file) if is_binary else _text_entries(file):
                words = tokenise(entry.decode(errors="replace"))
                if len(words) == 1 and words[0] in wanted and words[0] not in found:
                    found[words[0]] = (
                        np.frombuffer(numbers, "<f4")
                        if is_binary
                        else np.array(numbers.split(), np.float32)
                    )
        if found and not np.isfinite(np.stack(list(found.values()))).all():
            raise ValueError("a vector is not finite")
    except ValueError as error:
        raise ModelError(
            f"{path} is damaged or is not a word2vec file; a binary one must be named .bin"
        ) from error
    if not found:
        raise ModelError(f"{path} has a vector for no word of the training messages")
    return found


def _text_entries(file: BufferedReader) -> Iterator[tuple[bytes, bytes]]:
    for number, line in enumerate(file):
        fields = line.split(maxsplit=1)
        is_heading = number == 0 and len(line.split()) == 2  # GloVe's files have none.
        if len(fields) == 2 and not is_heading:
            yield fields[0], fields[1]


def _binary_entries(file: BufferedReader) -> Iterator[tuple[bytes, bytes]]:
    count, size = map(int, file.readline().split())
    for _ in range(count):
        entry = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            entry += byte
        numbers = file.read(4 * size)
        if len(numbers) != 4 * size:
            raise ValueError("the file ends early")
        yield bytes(entry.strip()), numbers
