"""Draws a chart as a PNG file or as SVG for a page. Only this module imports matplotlib."""

import io
import re
from pathlib import Path
from typing import Any

from despam.evaluation.report.blocks import Chart
from despam.evaluation.report.palette import CARD, INK, LINE, MUTED, PALETTE
from despam.extras import needs_extra
from despam.files import replacing

with needs_extra("workbench"):
    from matplotlib import font_manager, style
    from matplotlib.figure import Figure

# Charts hold no message text, but a model's file may be named in any script.
_CJK_FONTS = {"Noto Sans CJK JP", "Hiragino Sans GB", "Microsoft YaHei", "Malgun Gothic"}
_STYLE: dict[str, Any] = {
    "font.family": ["DejaVu Sans", *sorted(_CJK_FONTS & set(font_manager.get_font_names()))],
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": LINE,
    "axes.facecolor": "none",
    "axes.labelcolor": MUTED,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "legend.frameon": False,
    "lines.linewidth": 1.7,
    "lines.markersize": 4,
    "svg.fonttype": "none",  # Text stays text, in the reader's fonts.
    "svg.hashsalt": "despam",
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.{kind}.size": 0 for axis in "xy" for kind in ("major", "minor")},
}


def save_png(chart: Chart, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(_render(chart, format="png", dpi=160, facecolor=CARD))


def inline_svg(chart: Chart) -> str:
    """An `svg` element that scales with the page and takes the page's colours."""
    svg = _render(chart, format="svg", transparent=True).decode()
    width, height = (72 * inches for inches in chart.size)
    drawing = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<defs>") :])
    for name, colour in PALETTE.items():
        drawing = drawing.replace(f": {colour.light}", f": var(--{name})")
    return f'<svg viewBox="0 0 {width:g} {height:g}">{drawing}'


def _render(chart: Chart, **options: Any) -> bytes:
    with style.context(["default", _STYLE]), io.BytesIO() as image:
        figure = Figure(chart.size, layout="constrained")
        chart.draw(figure)
        figure.savefig(image, **options)
        return image.getvalue()
