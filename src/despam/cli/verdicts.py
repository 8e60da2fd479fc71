"""Shows verdicts, to people and to programs."""

import click

from despam.cli.terminal import json_line, printable
from despam.verdict import Clue, Explanation, Verdict

_COLOURS = {"spam": "red", "ham": "green", "unsure": "yellow"}
_LABELS = {
    label: click.style(f"{label:<6}", colour, bold=True) for label, colour in _COLOURS.items()
}
_CLUES_SHOWN = 6
_LONGEST = 72


def as_json(source: str, verdict: Verdict, explanation: Explanation | None = None) -> str:
    record: dict[str, object] = {"source": source, **verdict.as_dict()}
    if explanation:
        record["spam_clues"] = [clue._asdict() for clue in explanation.spam]
        record["ham_clues"] = [clue._asdict() for clue in explanation.ham]
    return json_line(record)


def as_text(source: str, verdict: Verdict, explanation: Explanation | None = None) -> str:
    line = (
        f"{_LABELS[verdict.label]}  probability {verdict.probability:.3f}  "
        f"confidence {verdict.confidence:.3f}  {printable(source)}"
    )
    if verdict.rule:
        line += f"  (rule: {printable(verdict.rule)})"
    if explanation is None:
        return line
    clues = explanation.spam[:_CLUES_SHOWN] + explanation.ham[:_CLUES_SHOWN]
    return "\n".join([line, *map(_clue_line, clues), ""])


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _clue_line(clue: Clue) -> str:
    weight = click.style(f"{clue.weight:+7.2f}", _COLOURS["spam" if clue.weight > 0 else "ham"])
    return (
        f"{weight}  {click.style(f'{clue.field:<7}', dim=True)}  {printable(shortened(clue.text))}"
    )
