"""The reports of `despam evaluate` and `despam train`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from despam.evaluation.dataset import count_classes
from despam.evaluation.plans import Plan
from despam.evaluation.report.blocks import (
    Block,
    Cell,
    Chart,
    Note,
    Report,
    Section,
    Table,
    Tile,
    Tiles,
)
from despam.evaluation.report.model_blocks import (
    HEADINGS,
    error_blocks,
    format_interval,
    format_measure,
    format_seconds,
    insight_blocks,
    measure_tiles,
)
from despam.evaluation.report.result_charts import (
    draw_precision_recall,
    draw_roc,
    draw_side_by_side,
)
from despam.evaluation.results import Result
from despam.models.base import Model
from despam.models.settings import flag_of

_AT_THRESHOLD = ("accuracy", "precision", "recall", "f1")
_RANKING = ("one_minus_roca", "caught_at_0.1", "caught_at_1", "log_loss")
_LOWER_IS_BETTER = ("one_minus_roca", "log_loss")


def evaluation_report(title: str, results: Sequence[Result], *, quotes: bool) -> Report:
    plan = results[0].plan
    models = [result for result in results if not result.is_baseline]
    side_by_side = Chart(
        "comparison",
        "Side by side, with 95% intervals",
        partial(draw_side_by_side, results),
        (10.8, 0.9 + 0.36 * len(models)),
    )
    tables = _comparison_tables(results)
    overview = [*_caveats(models), _leaders(results), *tables, side_by_side, *_curves(results)]
    sections = [Section("Comparison", overview)]
    for at, result in enumerate(models, 1):
        prefix = re.sub(r"\W+", "-", f"{at}-{Path(result.name).name}-")
        blocks = [*error_blocks(result, prefix), *(insight_blocks(result) if quotes else ())]
        sections.append(Section(result.name, blocks))
    return Report("Model comparison", title, _summary(plan), sections, quotes)


def training_report(title: str, model: Model, result: Result, *, quotes: bool) -> Report:
    plan = result.plan
    measured = [
        *_caveats([result]),
        measure_tiles(result),
        *error_blocks(result),
        *_curves([result]),
    ]
    sections = [Section("On the test" if plan.is_held_out else "On the training data", measured)]
    if quotes:
        sections.append(Section("Mistakes and words", list(insight_blocks(result))))
    sections.append(Section("Model", [_model_table(model, result)]))
    return Report("Trained model", f"{model.name} on {title}", _summary(plan), sections, quotes)


def plan_notes(plan: Plan) -> Iterator[Note]:
    yield from (Note(warning, is_warning=True) for warning in plan.warnings)
    yield from map(Note, plan.notes)


def _caveats(models: Sequence[Result]) -> Iterator[Note]:
    yield from plan_notes(models[0].plan)
    if not models[0].plan.is_held_out:
        yield Note("These figures flatter the model. For a test, add --test-size 0.2.")
    elif any(result.uses_starter for result in models):
        yield Note("The starter has seen the public corpora: they cannot test it.", is_warning=True)
    if any(result.training_seconds is None for result in models):
        yield Note("A model file's figures hold only if it never saw these messages.")


def _summary(plan: Plan) -> str:
    counts = count_classes(plan.dataset.is_spam)
    train, test = plan.splits[0]
    summary = (
        f"{len(plan.dataset):,} messages ({counts['ham']:,} ham, {counts['spam']:,} spam) · "
        f"{plan.method}"
    )
    if len(plan.splits) == 1 and 0 < len(train) < len(plan.dataset):
        summary += f" · {len(train):,} to train, {len(test):,} to test"
    return summary


def _leaders(results: Sequence[Result]) -> Tiles:
    def tile(label: str, name: str, *, is_baseline: bool = False) -> Tile:
        among = [result for result in results if result.is_baseline == is_baseline]
        best = _best(among, name)
        names = ", ".join(result.name for result in among if result.measures[name] == best)
        return Tile(label, format_measure(name, best), names)

    return Tiles(
        [
            tile("Best F1", "f1"),
            tile("Best precision", "precision"),
            tile("Best (1-ROCA)%", "one_minus_roca"),
            tile("Best F1 of a baseline", "f1", is_baseline=True),
        ]
    )


def _best(results: Sequence[Result], name: str) -> float:
    return (min if name in _LOWER_IS_BETTER else max)(result.measures[name] for result in results)


def _comparison_tables(results: Sequence[Result]) -> Iterator[Table]:
    is_pooled = len(results[0].trials) > 1
    yield Table(
        "At the threshold of 0.5" + (", pooled over the splits" if is_pooled else ""),
        ["Model", *(HEADINGS[name] for name in _AT_THRESHOLD)],
        [_row(result, results, _AT_THRESHOLD) for result in results],
        "Under each figure is its 95% interval. The last two rows are baselines.",
        is_wide=True,
    )
    yield Table(
        "Ranking and speed",
        ["Model", *(HEADINGS[name] for name in _RANKING), "Training", "Messages/s"],
        [_row(result, results, _RANKING) + _speed(result) for result in results],
        "(1-ROCA)%: pairs ranked wrongly. At 1%: spam caught when 1% of ham is lost.",
        is_wide=True,
    )
    if is_pooled:
        names = (*_AT_THRESHOLD, "one_minus_roca")
        rows = [_spread_row(result, names) for result in results]
        title = f"Mean and standard deviation of the {len(results[0].trials)} splits"
        yield Table(title, ["Model", *(HEADINGS[name] for name in names)], rows, is_wide=True)


def _row(result: Result, results: Sequence[Result], names: Sequence[str]) -> list[Cell]:
    cells = [Cell(result.name, is_muted=result.is_baseline)]
    for name in names:
        value = result.measures[name]
        is_best = value == _best(results, name)
        interval = "" if result.is_baseline else format_interval(result, name)
        cells.append(Cell(format_measure(name, value), interval, is_best, result.is_baseline))
    return cells


def _spread_row(result: Result, names: Sequence[str]) -> list[Cell]:
    spread = result.over_splits()
    cells = [Cell(result.name, is_muted=result.is_baseline)]
    for name in names:
        mean, deviation = (format_measure(name, value) for value in spread[name])
        detail = "" if result.is_baseline else f"± {deviation.rstrip('%')}"
        cells.append(Cell(mean, detail, is_muted=result.is_baseline))
    return cells


def _speed(result: Result) -> list[Cell]:
    if result.is_baseline:
        return [Cell(""), Cell("")]
    rate = f"{result.messages_per_second:,.0f}"
    return [Cell(format_seconds(result.training_seconds)), Cell(rate)]


def _curves(results: Sequence[Result]) -> list[Block]:
    size = (5.2, 3.3 + 0.06 * len(results))
    precision_recall = partial(draw_precision_recall, results)
    return [
        Chart("roc", "ROC: spam caught against ham lost", partial(draw_roc, results), size),
        Chart("precision-recall", "Precision against recall", precision_recall, size),
    ]


def _model_table(model: Model, result: Result) -> Table:
    rows = [["Training time", format_seconds(result.training_seconds)]]
    rows.append(["Messages scored a second", f"{result.messages_per_second:,.0f}"])
    if vocabulary := model.vocabulary():
        rows.append(["Words in the vocabulary", f"{len(vocabulary):,}"])
    for option, value in asdict(model.settings).items():
        if value is not None:
            rows.append(
                [flag_of(option), str(value).lower() if type(value) is bool else str(value)]
            )
    return Table("Cost and settings", ["Name", "Value"], rows)
