"""Explains a score by how it changes when each piece of the message is left out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from despam.message import Message
from despam.message.letters import UNSPACED_ALPHABETS
from despam.models.online.extract import extract
from despam.models.online.layer import Layer
from despam.models.online.scoring import score_in_stages
from despam.models.online.starter import Starter
from despam.verdict import Clue

_UNSPACED = f"{UNSPACED_ALPHABETS}\u3040-\u30ff\u3400-\u9fff"
_MARK = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e"
# Scripts without spaces are cut in short runs, which is about a word.
_PIECE = re.compile(rf"[{_UNSPACED}]{{1,4}}[{_MARK}]*|[^\s{_UNSPACED}]+")
_PUNCTUATION = ".,;:!?\"'()[]<>，。！？：；、"
_HEADER_FIELD = re.compile(r"\n(?=\S)")


def find_clues(message: Message, starter: Starter | None, layers: Sequence[Layer]) -> list[Clue]:
    message = extract(message)
    pieces = list(_leaving_out(message))
    variants = [message, *(rest for _, _, rest in pieces)]
    stages = score_in_stages(variants, starter, layers)
    whole, *without = stages.summed.tolist()
    clues = [
        Clue(field, text, whole - rest_score)
        for (field, text, _), rest_score in zip(pieces, without, strict=True)
    ]
    doubt, correction = np.diff([scores[0] for scores in stages]).tolist()
    if doubt:
        clues.append(Clue("signal", "unlike the spam that was taught", doubt))
    if correction:
        label = "spam" if correction > 0 else "ham"
        clues.append(Clue("signal", f"like a message that was taught as {label}", correction))
    return clues


def _leaving_out(message: Message) -> Iterator[tuple[str, str, Message]]:
    for word, rest in _without_each_word(message.text):
        yield "text", word, replace(message, text=rest)
    for word, rest in _without_each_word(message.subject):
        yield "subject", word, replace(message, subject=rest)
    for signal in message.signals:
        others = tuple(other for other in message.signals if other != signal)
        yield "signal", signal, replace(message, signals=others)
    if message.sender:
        sender = f"From: {message.sender_name} <{message.sender}>"
        yield "header", sender, replace(message, sender_name="", sender="")
    if message.links:
        hosts = ", ".join(dict.fromkeys(host for host, _ in message.links))
        yield "header", f"links to {hosts}", replace(message, links=())
    if message.attachments:
        attached = ", ".join(message.attachments)
        yield "header", f"attached: {attached}", replace(message, attachments=())
    for field in _HEADER_FIELD.split(message.header)[1:]:
        rest = message.header.replace(field, "")
        yield "header", " ".join(field.split()), replace(message, header=rest)


def _without_each_word(text: str) -> Iterator[tuple[str, str]]:
    places: dict[str, list[re.Match[str]]] = {}
    for piece in _PIECE.finditer(text):
        places.setdefault(piece[0].strip(_PUNCTUATION).lower(), []).append(piece)
    places.pop("", None)
    for pieces in places.values():
        starts = [0, *(piece.end() for piece in pieces)]
        ends = [*(piece.start() for piece in pieces), len(text)]
        rest = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
        yield pieces[0][0].strip(_PUNCTUATION), rest
