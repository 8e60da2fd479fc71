"""What a report says about one model."""

import math
from collections.abc import Iterator
from functools import partial

from despam.evaluation.insights import Extreme
from despam.evaluation.measures import VERDICTS
from despam.evaluation.report.blocks import (
    Block,
    Cell,
    Chart,
    Quote,
    Quotes,
    Table,
    Tile,
    Tiles,
    percent,
)
from despam.evaluation.report.result_charts import draw_confusion, draw_training
from despam.evaluation.results import Result
from despam.verdict import Verdict

HEADINGS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "one_minus_roca": "(1-ROCA)%",
    "caught_at_0.1": "At 0.1%",
    "caught_at_1": "At 1%",
    "log_loss": "Log loss",
}


def format_measure(name: str, value: float) -> str:
    return f"{value:.3f}" if name in ("one_minus_roca", "log_loss") else percent(value, 2)


def format_interval(result: Result, name: str) -> str:
    if name not in result.intervals or not result.plan.is_held_out:
        return ""
    return "–".join(format_measure(name, end).rstrip("%") for end in result.intervals[name])


def format_seconds(seconds: float | None) -> str:
    return "–" if seconds is None else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:,.0f} s"


def measure_tiles(result: Result) -> Tiles:
    return Tiles(
        [
            Tile(
                heading, format_measure(name, result.measures[name]), format_interval(result, name)
            )
            for name, heading in HEADINGS.items()
            if not name.startswith("caught")
        ]
    )


def error_blocks(result: Result, chart_prefix: str = "") -> Iterator[Block]:
    if result.history:
        of_split = " (curves of the first split)" if len(result.trials) > 1 else ""
        title = f"Training by epoch, and the result{of_split}"
        yield Chart(f"{chart_prefix}training", title, partial(draw_training, result), (10.8, 5.8))
    else:
        draw = partial(draw_confusion, result)
        yield Chart(f"{chart_prefix}confusion", "Right and wrong calls", draw, (5.2, 2.2))
    yield _per_class(result)
    if verdicts := result.verdicts():
        yield Table(
            "Verdicts as deployed, with the unsure band",
            ["Class", *(f"Called {verdict}" for verdict in VERDICTS)],
            [
                [label, *(f"{n:,} ({percent(n / sum(counts.values()))})" for n in counts.values())]
                for label, counts in verdicts.items()
            ],
            is_wide=True,
        )


def insight_blocks(result: Result) -> Iterator[Block]:
    """All that quotes messages, or their words."""
    yield Quotes("Spammiest hams", list(map(_quote, result.spammiest_hams)))
    yield Quotes("Hammiest spams", list(map(_quote, result.hammiest_spams)))
    for title, sign in (("Spammiest words", 1), ("Hammiest words", -1)):
        if words := {word: weight for word, weight in result.words.items() if sign * weight > 0}:
            yield _word_table(title, words, is_likelihood=result.kind == "bayes")


def _per_class(result: Result) -> Table:
    caught, lost, kept, missed = result.confusion
    calls = {"ham": (kept, lost), "spam": (missed, caught)}
    rows = [
        [
            label,
            *(f"{count:,}" for count in (of.support, *calls[label])),
            *(percent(share, 2) for share in (of.precision, of.recall, of.f1)),
        ]
        for label, of in result.confusion.by_class().items()
    ]
    caption = ""
    if result.training_accuracy is not None and result.plan.is_held_out:
        caption = (
            f"Accuracy: {percent(result.training_accuracy, 2)} on the training part, "
            f"{percent(result.confusion.accuracy, 2)} on the test."
        )
    columns = ["Class", "Messages", "Called ham", "Called spam", "Precision", "Recall", "F1"]
    return Table("By class", columns, rows, caption, is_wide=bool(result.history))


def _quote(extreme: Extreme) -> Quote:
    called = "spam" if extreme.score > 0 else "ham"
    outcome = "right" if (called == "spam") == extreme.is_spam else f"called {called}"
    detail = f"{outcome} · {_probability(extreme.score)} spam · {extreme.source}"
    return Quote("spam" if extreme.is_spam else "ham", detail, extreme.text, extreme.clues)


def _word_table(title: str, words: dict[str, float], is_likelihood: bool) -> Table:
    strongest = max(map(abs, words.values()))
    columns = ["Word", "Weight"]
    rows: list[list[str | Cell]] = [
        [word, Cell(f"{weight:+.2f}", bar=weight / strongest)] for word, weight in words.items()
    ]
    if is_likelihood:
        columns += ["Likelihood ratio", "P(spam | word)"]
        for row, weight in zip(rows, words.values(), strict=True):
            odds = f"{math.exp(abs(weight)):,.1f}"
            row += [f"{odds} : 1" if weight > 0 else f"1 : {odds}", _probability(weight, 2)]
    return Table(title, columns, rows)


def _probability(score: float, digits: int = 1) -> str:
    return percent(Verdict("unsure", score).probability, digits)
