"""The report of `despam inspect`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from despam import corpus
from despam.evaluation.dataset import Dataset, count_classes
from despam.evaluation.giveaways import Giveaway
from despam.evaluation.insights import excerpt
from despam.evaluation.inspection import Inspection
from despam.evaluation.report.blocks import (
    Block,
    Chart,
    Note,
    Quote,
    Quotes,
    Report,
    Section,
    Table,
    Tile,
    Tiles,
    percent,
)
from despam.evaluation.report.corpus_charts import draw_labels, draw_lengths, draw_word_counts
from despam.evaluation.report.of_results import plan_notes
from despam.evaluation.splits import Positions

_FIRST_ROWS = 5
_LISTED_COLUMNS = 24


def inspection_report(title: str, inspection: Inspection, tables: Sequence[corpus.Table]) -> Report:
    counts = inspection.parts["all"].as_dict()
    summary = f"{counts['messages']:,} messages ({counts['ham']:,} ham, {counts['spam']:,} spam)"
    if inspection.plan:
        summary += f" · {inspection.plan.method}"
    sections = [
        Section("Overview", [*_overview(inspection, counts), *_rows(inspection, tables)]),
        Section("Labels and duplicates", list(_duplicates(inspection))),
        Section("Words and lengths", list(_words(inspection))),
    ]
    return Report("Corpus", title, summary, sections, inspection.quotes)


def _overview(inspection: Inspection, counts: dict[str, Any]) -> Iterator[Block]:
    total, exact, near = counts["messages"], inspection.exact, inspection.near
    shares = {"Spam": counts["spam"], "Exact duplicates": exact.repeats}
    shares["Near duplicates"] = near.repeats - exact.repeats
    yield Tiles(
        [
            Tile("Messages", f"{total:,}", f"{total - exact.repeats:,} distinct"),
            *(Tile(name, f"{count:,}", percent(count / total)) for name, count in shares.items()),
            Tile("Vocabulary", f"{counts['vocabulary']:,}", f"{counts['rare_words']:,} rare"),
        ]
    )
    if not (counts["ham"] and counts["spam"]):
        yield Note("There is only one class, and training needs both.", is_warning=True)
    if near.conflicts:
        conflicts = f"Groups of duplicates that are labelled both spam and ham: {near.conflicts:,}."
        yield Note(conflicts, is_warning=True)
    if inspection.giveaways:
        names = ", ".join(map(_feature, inspection.giveaways[:3]))
        yield Note(
            f"Some features give the label away, such as {names}. If they come from how the "
            "corpus was gathered, a model will do better here than in use.",
            is_warning=True,
        )
        rows = [
            [_feature(found), found.label, percent(found.share), percent(found.other_share)]
            for found in inspection.giveaways
        ]
        columns = ["Feature", "Marks", "In that class", "In the other"]
        yield Table("Features that give the label away", columns, rows, "", 2, is_wide=True)


def _feature(giveaway: Giveaway) -> str:
    return f"{giveaway.kind} {giveaway.value or '(left out)'}"


def _rows(inspection: Inspection, tables: Sequence[corpus.Table]) -> Iterator[Block]:
    dataset = inspection.dataset
    if inspection.quotes:
        first = range(min(_FIRST_ROWS, len(dataset)))
        yield Quotes("First rows", [_quote(dataset, at) for at in first])
    rows = []
    for table in tables:
        for at, column in enumerate(table.columns):
            file = [Path(table.source).name, f"{table.rows:,}"] if at == 0 else ["", ""]
            rows.append([*file, column, f"{table.missing.get(column, 0):,}"])
    if rows:
        more = len(rows) - _LISTED_COLUMNS
        caption = f"And {more:,} more columns, which --json lists." if more > 0 else ""
        columns = ["File", "Rows", "Column", "Missing values"]
        yield Table("Columns", columns, rows[:_LISTED_COLUMNS], caption, 3, is_wide=True)


def _duplicates(inspection: Inspection) -> Iterator[Block]:
    dataset, exact, near = inspection.dataset, inspection.exact, inspection.near
    counts = {
        "all": count_classes(dataset.is_spam),
        "distinct": exact.distinct,
        "groups": near.distinct,
    }
    counts |= {name: count_classes(part.is_spam) for name, part in inspection.parts.items()}
    if inspection.plan:
        yield from plan_notes(inspection.plan)
    yield Chart("labels", "Label balance", partial(draw_labels, counts))
    yield Table(
        "Labels",
        ["Messages", "Total", "Ham", "Spam", "Spam share"],
        [
            [name, *(f"{n:,}" for n in (ham + spam, ham, spam)), percent(spam / (ham + spam))]
            for name, (ham, spam) in zip(counts, map(dict.values, counts.values()), strict=True)
        ],
        "A group is a message with its exact and near duplicates. "
        f"Texts with both labels: {exact.conflicts:,}.",
    )
    for title, groups in (("Largest groups", near.largest), ("Both labels", near.conflicting)):
        if inspection.quotes and groups:
            yield Quotes(f"Duplicates: {title.lower()}", [_group(dataset, one) for one in groups])


def _words(inspection: Inspection) -> Iterator[Block]:
    shown = "training" if inspection.plan else "all"
    part = inspection.parts[shown]
    rows: dict[str, Callable[[dict[str, Any]], str]] = {
        "Messages with no text": lambda of: f"{of['empty']:,}",
        "Vocabulary": lambda of: f"{of['vocabulary']:,}",
        f"Rare words (count below {part.rare_below})": lambda of: f"{of['rare_words']:,}",
        "Their share of the vocabulary": lambda of: percent(of["rare_share_of_vocabulary"], 2),
        "Their share of all tokens": lambda of: percent(of["rare_share_of_tokens"], 2),
        "Tokens a message, mean": lambda of: f"{of['tokens']['mean']:,.2f}",
        "Tokens a message, most": lambda of: f"{of['tokens']['max']:,}",
        "Characters a message, mean": lambda of: f"{of['characters']['mean']:,.1f}",
        "Characters a message, most": lambda of: f"{of['characters']['max']:,}",
    }
    counts = [each.as_dict() for each in inspection.parts.values()]
    columns = ["", *map(str.capitalize, inspection.parts)]
    yield Table("Counts", columns, [[name, *map(text, counts)] for name, text in rows.items()])
    of_part = ", in the training part" if inspection.plan else ""
    draw = partial(draw_word_counts, part.word_counts)
    yield Chart("words", f"How often words occur{of_part}", draw)
    for unit, lengths in (("characters", part.characters), ("tokens", part.tokens)):
        draw = partial(draw_lengths, lengths, part.is_spam, unit)
        yield Chart(f"length-in-{unit}", f"Length in {unit}{of_part}", draw)


def _quote(dataset: Dataset, at: int) -> Quote:
    label = "spam" if dataset.is_spam[at] else "ham"
    return Quote(label, dataset.sources[at], excerpt(dataset.messages[at]))


def _group(dataset: Dataset, members: Positions) -> Quote:
    """The group's first message, with a place to find each of its labels."""
    is_spam = dataset.is_spam[members]
    details = [
        f"{len(own):,} {label} from {dataset.sources[own[0]]}"
        for label, own in (("ham", members[~is_spam]), ("spam", members[is_spam]))
        if len(own)
    ]
    return _quote(dataset, members[0])._replace(detail=" · ".join(details))
