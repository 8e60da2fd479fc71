"""The options that `inspect`, `train` and `evaluate` share: what they read and what they write."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from despam.cli.corpus_options import labelled_data
from despam.cli.options import json_option, together
from despam.cli.terminal import json_line, say
from despam.files import replaceable

if TYPE_CHECKING:
    from despam.evaluation.report.blocks import Report

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
workbench_options = together(
    labelled_data,
    click.option("--test", metavar="PATH", multiple=True, help="A separate corpus to test on."),
    click.option("--test-spam", metavar="PATH", multiple=True, help="Separate spam to test on."),
    click.option("--test-ham", metavar="PATH", multiple=True, help="Separate ham to test on."),
    click.option(
        "--test-size",
        metavar="SHARE",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        help="Hold out this share of each class to test on.",
    ),
    click.option(
        "--keep-duplicates",
        is_flag=True,
        help="Let duplicates cross the split, which inflates the figures.",
    ),
    click.option(
        "--keep-near-duplicates",
        is_flag=True,
        help="Remove exact duplicates, but let near ones cross the split.",
    ),
    click.option(
        "--seed",
        metavar="N",
        type=click.IntRange(0, 2**31),
        default=0,
        help="Seed of the split and of training.",
    ),
    click.option("--report", type=OUTPUT_FILE, help="Write a self-contained HTML page."),
    click.option(
        "--figures",
        type=click.Path(file_okay=False, path_type=Path),
        help="Save the charts as PNG files in this folder.",
    ),
    click.option("--no-quotes", is_flag=True, help="Leave messages and their words out."),
    json_option,
)
explain_option = click.option(
    "--explain", is_flag=True, help="Also print the worst mistakes and the strongest words."
)


@dataclass(frozen=True)
class OptionGroup:
    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        return cls(**{field.name: options.pop(field.name) for field in fields(cls)})


@dataclass(frozen=True)
class Outputs(OptionGroup):
    report: Path | None
    figures: Path | None
    no_quotes: bool
    as_json: bool

    def check(self, inputs: Iterable[str | Path], *others: Path | None) -> None:
        """Refuse now what would fail, or destroy a file, after a long training."""
        taken = {Path(path).resolve() for path in inputs}
        if self.figures and not os.access(self.figures.parent, os.W_OK):
            raise click.UsageError(f"cannot write {self.figures}: its parent is no writable folder")
        for path in filter(None, (self.report, *others)):
            if replaceable(path) in taken:
                raise click.UsageError(f"{path} is also read or written by this command; rename it")
            taken.add(path.resolve())
        if self.report or self.figures:
            import despam.evaluation.report.images  # noqa: F401  Fails if its extra is missing.

    def needs_insights(self, explain: bool) -> bool:
        if explain and self.no_quotes:
            raise click.UsageError("--explain quotes messages, so cannot go with --no-quotes")
        return explain or bool(self.report and not self.no_quotes)

    def deliver(
        self, printed: "Report", saved: "Report", records: Iterable[dict[str, Any]]
    ) -> None:
        """Files come first, so that they are written even if the reader of stdout goes away."""
        self._save(saved)
        if self.as_json:
            for warning in printed.warnings():
                say(f"warning: {warning}")
            for record in records:
                click.echo(json_line(record))
        else:
            from despam.cli.workbench_terminal import print_report

            print_report(printed)
        for what, path in (("report", self.report), ("figures", self.figures)):
            if path:
                say(f"Wrote the {what} to {path}.")

    def _save(self, report: "Report") -> None:
        if self.report:
            from despam.evaluation.report.html import save_html

            save_html(report, self.report)
        if self.figures:
            from despam.evaluation.report.images import save_png

            self.figures.mkdir(exist_ok=True)
            for chart in report.charts():
                save_png(chart, self.figures / f"{chart.name}.png")
