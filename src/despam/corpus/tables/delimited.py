"""CSV, TSV and their kin, whether a program quoted them properly or nobody did."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator

from despam.corpus.labels import plain_value
from despam.corpus.limits import MAX_LINE, MAX_ROW_LINES
from despam.corpus.reading import Place, Reading
from despam.corpus.tables.header import known_header
from despam.corpus.tables.rows import Cells, NumberedRow, Rows, filled
from despam.errors import CorpusError

_DELIMITERS = "\t,;|"
_IN_PROSE = ",;"
_SAMPLE_LINES = 60
_EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?\n')


def find_delimiter(start: str, kind: str | None, place: Place, reading: Reading) -> str | None:
    """The delimiter of the file that begins with `start`, or None if it is no table."""
    if hint := _EXCEL_HINT.match(start):
        return hint[1]
    options = reading.options
    if options.format == "tsv":
        return "\t"
    lines = [line + "\n" for line in start.split("\n") if line.strip()][:_SAMPLE_LINES]
    is_table = bool(kind or (place.is_named and (options.text_column or options.label_column)))
    best, most = ("\t" if kind == "tsv" else ",") if is_table else None, 0.0
    for delimiter in filter(start.__contains__, _DELIMITERS):
        rows = [cells for _, cells in _split(iter(lines), delimiter, False, "", reading)]
        rows = list(filter(filled, rows))
        evidence = _evidence(rows, delimiter, is_table, place.is_named, reading) if rows else 0
        if evidence > most:
            best, most = delimiter, evidence
    return best


def _evidence(
    rows: list[Cells], delimiter: str, is_table: bool, is_named: bool, reading: Reading
) -> float:
    """A header is the best sign of a table, then a column of labels, then rows of one width."""
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    is_even = width > 1 and alike >= 0.9 * len(rows)
    labels = max(
        (
            [row[edge] for row in rows if len(row) > 1 and reading.values.get(row[edge])]
            for edge in (0, 1, -1)
        ),
        key=len,
    )
    header = known_header(rows, reading)
    if header is not None and len(rows[header]) > 1:
        below = rows[header + 1 :]
        fitting = sum(len(row) >= len(rows[header]) for row in below)
        # "Text, or call me" starts a list of messages, and "text,label" a table.
        is_tight = not any(cell.startswith(" ") for cell in rows[header])
        if is_table or (below and fitting >= 0.8 * len(below) and (is_tight or labels)):
            return 3 + len(labels) / len(rows)
    if len(labels) >= (0.5 if is_table else 0.6) * len(rows):
        # "ok, see you" and "1,000 prizes" are messages.
        plain = set(map(plain_value, labels))
        if is_table or delimiter not in _IN_PROSE or plain & {"spam", "ham"} or plain >= {"0", "1"}:
            return 2 + len(labels) / len(rows)
    if is_even and (is_table or (is_named and delimiter == "\t" and len(rows) > 2)):
        return 1 + alike / len(rows)
    return 0


def delimited_rows(
    lines: Iterator[str], delimiter: str, start: str, source: str, reading: Reading
) -> Rows:
    first = 1
    if _EXCEL_HINT.match(start):
        first, _ = 2, next(lines)
    # In `ham, "Hi, you"` the space is part of the delimiter; in `ham,Hi, you` it is text.
    seconds = [line.partition(delimiter)[2] for line in start.split("\n", first + 1)[first - 1 :]]
    is_spaced = f'{delimiter} "' in start and all(s[0] == " " for s in seconds if s)
    return Rows(_split(lines, delimiter, is_spaced, source, reading, first), delimiter=delimiter)


def _split(
    lines: Iterator[str],
    delimiter: str,
    is_spaced: bool,
    source: str,
    reading: Reading,
    number: int = 1,
) -> Iterator[NumberedRow]:
    """Parse strictly. A row that fails has quotes that are mere text, and is one line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    taken: list[str] = []
    returned: deque[str] = deque()
    retried = 0

    def feed() -> Iterator[str]:
        while len(taken) < MAX_ROW_LINES:
            line = returned.popleft() if returned else next(lines, None)
            if line is None:
                return
            taken.append(line)
            yield line

    while True:
        is_too_long = False
        reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
        try:
            for cells in reader:
                if len(taken) > 1 and _are_rows(taken, delimiter, reading):
                    break
                yield number, cells
                number += len(taken)
                taken.clear()
        except csv.Error:
            is_too_long = len(taken) == MAX_ROW_LINES or sum(map(len, taken)) > MAX_LINE
        if not taken:
            return
        # Stray quotes may not make the work grow faster than the file.
        retried += len(taken) - 1
        is_too_long = is_too_long and not _are_rows(taken[:3], delimiter, reading)
        if is_too_long or retried > 10 * number + MAX_ROW_LINES:
            raise CorpusError(
                f"{source}:{number}: a quote opens a cell that does not end within {MAX_LINE:,} "
                f"characters or {MAX_ROW_LINES:,} lines; close the quote or shorten the cell"
            )
        yield number, taken[0].removesuffix("\n").split(delimiter)
        number += 1
        returned.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_rows(lines: list[str], delimiter: str, reading: Reading) -> bool:
    """Whether lines between two stray quotes each have a label, and so are not one cell."""

    def is_label(cell: str) -> bool:
        if delimiter in _IN_PROSE:
            return cell.strip().lower() in ("spam", "ham")
        return reading.values.get(cell) is not None

    return any(
        all(
            delimiter in line and is_label(line.split(delimiter)[edge])
            for line in lines
            if line.strip()
        )
        for edge in (0, -1)
    )
