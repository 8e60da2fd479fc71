"""Shows verdicts to people."""

import click

from despam.bulk.checking import Judged
from despam.cli.terminal import printable
from despam.verdict import Clue, Explanation

_COLOURS = {"spam": "red", "ham": "green", "unsure": "yellow"}
_PLAIN_LABELS = {label: f"{label:<6}" for label in _COLOURS}
_LABELS = {
    label: click.style(text, _COLOURS[label], bold=True) for label, text in _PLAIN_LABELS.items()
}
_CLUES_SHOWN = 6
_LONGEST = 72


def as_text(in_colour: bool, judged: Judged) -> str:
    labels, sources = _LABELS if in_colour else _PLAIN_LABELS, judged.batch.sources
    if not "".join(sources).isprintable():
        sources = list(map(printable, sources))
    lines = [
        f"{labels[verdict.label]}  probability {verdict.probability:.3f}  "
        f"confidence {verdict.confidence:.3f}  {source}"
        f"{f'  (rule: {printable(verdict.rule)})' if verdict.rule else ''}\n"
        for source, verdict in zip(sources, judged.verdicts, strict=True)
    ]
    if judged.explanations is None:
        return "".join(lines)
    text = "".join(map(_explained, lines, judged.explanations))
    return text if in_colour else click.unstyle(text)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def clue_lines(explanation: Explanation) -> str:
    clues = explanation.spam[:_CLUES_SHOWN] + explanation.ham[:_CLUES_SHOWN]
    return "".join(map(_clue_line, clues))


def _explained(line: str, explanation: Explanation) -> str:
    return f"{line}{clue_lines(explanation)}\n"


def _clue_line(clue: Clue) -> str:
    weight = click.style(f"{clue.weight:+7.2f}", _COLOURS["spam" if clue.weight > 0 else "ham"])
    field = click.style(f"{clue.field:<7}", dim=True)
    return f"{weight}  {field}  {printable(shortened(clue.text))}\n"
