"""Charts of how models did. Each draws on the figure or axes that it is given."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from despam.evaluation.measures import Confusion
from despam.evaluation.report.blocks import percent
from despam.evaluation.report.palette import GREEN, HAM, INK, MUTED, PURPLE, SERIES, SPAM
from despam.evaluation.results import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LABEL_LENGTH = 24
_FEW_EPOCHS = 12


def draw_side_by_side(results: Sequence[Result], figure: "Figure") -> None:
    """The models alone: a baseline's figures would squeeze theirs into a corner."""
    models = [(result, style) for result, style in _styled(results) if not result.is_baseline]
    f1, misranked, speed = figure.subplots(1, 3, sharey=True, gridspec_kw={"wspace": 0.08})
    for row, (result, style) in enumerate(models):
        for axes, name in ((f1, "f1"), (misranked, "one_minus_roca")):
            axes.plot(result.intervals[name], [row, row], linewidth=5, alpha=0.3, **style)
            axes.plot(result.measures[name], row, "o", markersize=7, clip_on=False, **style)
        bar = speed.barh(row, result.messages_per_second, 0.45, **style)
        speed.bar_label(bar, fmt="{:,.0f}", padding=4, color=MUTED)
    f1.set_yticks(range(len(models)), [_label(result) for result, _ in models], color=INK)
    f1.set(title="F1 (higher is better)", ylim=(len(models) - 0.5, -0.5))
    f1.set_xlim(right=min(f1.get_xlim()[1], 1))
    f1.xaxis.set_major_formatter(_as_percent)
    misranked.set(title="(1-ROCA)% (lower is better)", xlim=(0, None))
    speed.set(title="Messages scored a second", xticks=[], xmargin=0.25)
    for axes in (f1, misranked, speed):
        axes.grid(False, axis="y")
        axes.spines["left"].set_visible(False)


def draw_roc(results: Sequence[Result], figure: "Figure") -> None:
    """On a log scale, because filters differ where very little ham is lost."""
    axes = figure.subplots()
    least = 0.5 / np.count_nonzero(~results[0].is_spam)
    marks = np.geomspace(least, 1, 100)  # A tie is a straight line, which the scale must bend.
    for result, style in _styled(results):
        lost, caught, _ = result.curve
        between = np.setdiff1d(marks, lost)
        across = np.r_[lost, between]
        order = np.argsort(across, kind="stable")
        up = np.r_[caught, np.interp(between, lost, caught)][order]
        axes.plot(across[order].clip(least), up, label=_label(result), **style)
    axes.set(xscale="log", xlim=(least, 1), xlabel="Ham lost", ylabel="Spam caught")
    axes.xaxis.set_minor_formatter("")
    _finish_curves(figure, axes, results)


def draw_precision_recall(results: Sequence[Result], figure: "Figure") -> None:
    axes = figure.subplots()
    low, high = _where_models_differ(results)
    for result, style in _styled(results):
        _, recall, precision = result.curve
        if ((recall > low) & (precision > low)).any():
            axes.plot(recall, precision, drawstyle="steps-pre", label=_label(result), **style)
    axes.set(xlim=(low, high), xlabel="Recall", ylabel="Precision")
    _finish_curves(figure, axes, results)


def draw_confusion(result: Result, figure: "Figure") -> None:
    _confusion(figure.subplots(), result.confusion)


def draw_training(result: Result, figure: "Figure") -> None:
    (accuracy, loss), (matrix, both) = figure.subplots(2, 2, gridspec_kw={"hspace": 0.08})
    _by_epoch(accuracy, "Accuracy", result.history, {"accuracy": HAM})
    _by_epoch(loss, "Loss", result.history, {"loss": SPAM})
    _by_epoch(both, "Precision and recall", result.history, {"precision": GREEN, "recall": PURPLE})
    for axes in (accuracy, both):
        axes.yaxis.set_major_formatter(_as_percent)
    _confusion(matrix, result.confusion)


def _by_epoch(
    axes: "Axes", title: str, history: list[dict[str, float]], colours: dict[str, str]
) -> None:
    epochs = range(1, len(history) + 1)
    marker = "o" if len(history) <= 2 * _FEW_EPOCHS else ""
    for name, colour in colours.items():
        for key, part, line in ((name, "training", "-"), (f"val_{name}", "validation", "--")):
            if key in history[0]:
                axes.plot(
                    epochs,
                    [measures[key] for measures in history],
                    line + marker,
                    color=colour,
                    alpha=1 if key == name else 0.6,
                    label=f"{part} {name}" if len(colours) > 1 else part,
                )
    axes.set(title=title, xlabel="Epoch", xticks=epochs[:: 1 + len(epochs) // _FEW_EPOCHS])
    axes.legend(handlelength=3)


def _confusion(axes: "Axes", confusion: Confusion) -> None:
    caught, lost, kept, missed = confusion
    cells = [
        [(kept, "true negatives"), (lost, "false positives")],
        [(missed, "false negatives"), (caught, "true positives")],
    ]
    for row, of_label in enumerate(cells):
        for column, (count, name) in enumerate(of_label):
            share = count / sum(count for count, _ in of_label)
            colour = GREEN if row == column else SPAM
            axes.bar(column, 0.96, 0.98, row - 0.48, color=colour, alpha=0.07 + 0.3 * share**0.5)
            axes.text(column, row, f"{count:,}", ha="center", size=17, weight="bold")
            axes.text(column, row + 0.22, f"{name}, {percent(share)}", ha="center", size=8.5)
    axes.set_xticks([0, 1], ["called ham", "called spam"])
    axes.set_yticks([0, 1], ["ham", "spam"])
    axes.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5), frame_on=False)
    axes.set_title(f"Confusion matrix: accuracy {percent(confusion.accuracy, 2)}")
    axes.grid(False)


def _finish_curves(figure: "Figure", axes: "Axes", results: Sequence[Result]) -> None:
    axes.set_ylim(_where_models_differ(results))
    axes.xaxis.set_major_formatter(_as_percent)
    axes.yaxis.set_major_formatter(_as_percent)
    if len(results) > 1:
        labels = [str(line.get_label()) for line in axes.lines]
        columns = 3 if max(map(len, labels)) < 18 else 2
        figure.legend(axes.lines, labels, loc="outside lower center", ncols=columns)


def _where_models_differ(results: Sequence[Result]) -> tuple[float, float]:
    """The range of a share to show: good models all lie in its last few per cent."""
    caught = min(result.curve.caught_at(0.002) for result in results if not result.is_baseline)
    span = min(max(2 * (1 - caught), 0.05), 1.01)
    return 1 - span, 1 + span / 50


def _styled(results: Sequence[Result]) -> Iterator[tuple[Result, dict[str, Any]]]:
    for at, result in enumerate(results):
        if result.is_baseline:
            yield result, {"color": MUTED, "linewidth": 1.1, "linestyle": (":", "--")[at % 2]}
        else:
            yield result, {"color": SERIES[at % len(SERIES)]}


def _label(result: Result) -> str:
    name = result.name
    return name if len(name) <= _LABEL_LENGTH else "…" + name[1 - _LABEL_LENGTH :]


def _as_percent(share: float, position: float) -> str:
    return f"{100 * share:.4g}%"
