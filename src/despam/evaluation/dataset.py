"""A corpus held in memory and parsed once, for the many passes that the workbench makes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np

from despam.corpus import Example
from despam.errors import CorpusError
from despam.evaluation.duplicates import Groups, exact_groups, is_first, near_groups
from despam.evaluation.splits import Positions
from despam.message import Message, parse
from despam.models.base import IsSpam
from despam.models.vectors import read_vectors, vector_messages


@dataclass(frozen=True)
class Dataset:
    messages: list[Message]
    is_spam: IsSpam
    sources: list[str]
    texts: list[str]  # What makes an exact duplicate: a text as written, or a mail's content.

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Self:
        messages, labels, sources, texts = [], [], [], []
        for example in examples:
            message = parse(example.message)
            messages.append(message)
            labels.append(example.label == "spam")
            sources.append(example.source)
            texts.append(composed(_compared_text(example, message)))
        return cls(messages, np.array(labels, bool), sources, texts)

    @classmethod
    def of_vectors(cls, path: Path, vocabulary: Path) -> Self:
        matrix, is_spam = read_vectors(path)
        messages = vector_messages(matrix, vocabulary)
        sources = [f"{path}:{row}" for row in range(1, len(messages) + 1)]
        return cls(messages, is_spam, sources, [message.text for message in messages])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            list(chain.from_iterable(part.messages for part in parts)),
            np.concatenate([part.is_spam for part in parts]),
            list(chain.from_iterable(part.sources for part in parts)),
            list(chain.from_iterable(part.texts for part in parts)),
        )

    def __len__(self) -> int:
        return len(self.messages)

    def take(self, positions: Positions) -> Self:
        chosen = positions.tolist()
        return type(self)(
            [self.messages[at] for at in chosen],
            self.is_spam[positions],
            [self.sources[at] for at in chosen],
            [self.texts[at] for at in chosen],
        )

    def distinct(self) -> Self:
        """One copy of each example. A text that has both labels keeps both."""
        copies = exact_groups(zip(self.texts, self.is_spam.tolist(), strict=True))
        return self.take(np.flatnonzero(is_first(copies)))

    def groups(self) -> Groups:
        return near_groups(self.texts)


def composed(text: str) -> str:
    """macOS may save é or 한 as several characters, and the text is still the same."""
    return normalize("NFC", text)


def _compared_text(example: Example, message: Message) -> str:
    if message.is_mail:
        return message.content or message.header
    # With the spaces around it in its table, so that counts agree with those of other tools.
    cells = example.row.cells if example.row else ()
    written = (cell for cell in cells if isinstance(cell, str) and cell.strip() == example.message)
    return next(written, str(example.message))


def count_classes(is_spam: IsSpam) -> dict[str, int]:
    spam = int(is_spam.sum())
    return {"ham": len(is_spam) - spam, "spam": spam}


def require_both_classes_in(part: str, is_spam: IsSpam) -> None:
    counts = count_classes(is_spam)
    if not all(counts.values()):
        raise CorpusError(
            f"{part} has {counts['spam']:,} spam and {counts['ham']:,} ham, but needs both; "
            "add examples of the missing class"
        )
