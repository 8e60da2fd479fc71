"""Charts of what a corpus holds."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from despam.evaluation.report.palette import HAM, MUTED, PURPLE, SPAM
from despam.models.base import IsSpam

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = {"ham": HAM, "spam": SPAM}
_BINS = 50
_SHOWN_QUANTILE = 0.99  # A few very long messages would squeeze all others into one bar.
_COUNT_EDGES = [1, 2, 3, 5, 10, 20, 50, 100]


def draw_labels(counts: dict[str, dict[str, int]], figure: "Figure") -> None:
    axes = figure.subplots()
    places = np.arange(len(counts))
    for offset, (label, colour) in zip((-0.19, 0.19), _COLOURS.items(), strict=True):
        heights = [of_part[label] for of_part in counts.values()]
        bars = axes.bar(places + offset, heights, 0.35, color=colour, label=label)
        axes.bar_label(bars, fmt="{:,.0f}", padding=2)
    axes.set_xticks(places, list(counts))
    axes.set(ylabel="Messages", ymargin=0.12)
    axes.grid(False, axis="x")
    figure.legend(loc="outside lower center", ncols=2)


def draw_lengths(lengths: NDArray[np.intp], is_spam: IsSpam, unit: str, figure: "Figure") -> None:
    axes = figure.subplots()
    longest = int(np.quantile(lengths, _SHOWN_QUANTILE)) + 1
    step = -(-longest // _BINS)
    edges = np.arange(0, longest + step + 1, step)
    for (label, colour), of_label in zip(_COLOURS.items(), (~is_spam, is_spam), strict=True):
        if of_label.any():
            shares = np.histogram(lengths[of_label].clip(max=longest), edges)[0] / of_label.sum()
            axes.stairs(100 * shares, edges, fill=True, color=colour, alpha=0.55, label=label)
    tail = "; the last bar holds all longer ones" if lengths.max() > longest else ""
    axes.set(xlabel=f"{unit.capitalize()}{tail}", ylabel="Share of the class", xmargin=0)
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.legend()


def draw_word_counts(word_counts: NDArray[np.intp], figure: "Figure") -> None:
    axes = figure.subplots()
    words = np.histogram(word_counts, [*_COUNT_EDGES, np.inf])[0]
    names = [
        str(low) if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(_COUNT_EDGES)
    ]
    bars = axes.bar([*names, f"{_COUNT_EDGES[-1]}+"], words, 0.7, color=PURPLE)
    axes.bar_label(bars, fmt="{:,.0f}", padding=2, color=MUTED)
    axes.set(xlabel="Times a word occurs", ylabel="Words", ymargin=0.12)
    axes.grid(False, axis="x")
