"""Spreadsheets: XLSX, XLS and ODS."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from despam.corpus.archives import Allowance
from despam.corpus.example import Example
from despam.corpus.labels import label_of_name
from despam.corpus.notes import listed, quoted
from despam.corpus.options import position_of
from despam.corpus.reading import Reading, Stream
from despam.corpus.spool import spooled
from despam.corpus.tables import read_table
from despam.corpus.tables.header import known_header
from despam.corpus.tables.rows import NumberedRow, Rows, filled
from despam.errors import CorpusError
from despam.verdict import Label

_TOP_ROWS = 30


class _Sheet(NamedTuple):
    name: str
    cells: CalamineSheet
    merged: list[tuple[tuple[int, int], tuple[int, int]]]  # The corners, by row and column from 0.


def read_sheets(
    stream: Stream, source: str, found: Label | None, reading: Reading, allowance: Allowance
) -> Iterator[Example]:
    with spooled(stream) as file:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as zipped:
                allowance.spend(sum(entry.file_size for entry in zipped.infolist()))
        file.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(file)
            sheets = _choose(workbook, source, reading)
        except CalamineError as error:
            raise CorpusError(
                f"{source} cannot be opened as a spreadsheet ({error}); save it as XLSX or CSV"
            ) from error
    for sheet in sheets:
        rows = Rows(_numbered_rows(sheet), is_from_spreadsheet=True)
        if len(sheets) > 1:
            yield from read_table(
                rows, f"{source}/{sheet.name}", label_of_name(sheet.name), reading
            )
            continue
        if len(workbook.sheet_names) > 1:
            reading.notes.add(f"read sheet {quoted(sheet.name)}", source)
        yield from read_table(rows, source, found, reading)


def _choose(workbook: CalamineWorkbook, source: str, reading: Reading) -> list[_Sheet]:
    """The one sheet of messages, or the sheets that are named for spam and for ham."""
    names = workbook.sheet_names
    if wanted := reading.options.sheet:
        position = position_of(wanted, names)
        if position is None:
            raise CorpusError(
                f"{source} has no sheet {quoted(wanted)}; give --sheet one of {listed(names)}"
            )
        return [_load(workbook, names[position])]
    sheets = [
        _load(workbook, sheet.name)
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.cells.start] or sheets[:1]
    if len(sheets) > 1:
        sheets = [sheet for sheet in sheets if _has_messages(sheet, reading)] or sheets
    labels = {label_of_name(sheet.name) for sheet in sheets}
    if len(sheets) != 1 and (labels != {"spam", "ham"} or reading.given):
        choices = listed([sheet.name for sheet in sheets] or names)
        raise CorpusError(f"{source}: cannot tell which of {choices} to read; name it with --sheet")
    return sheets


def _load(workbook: CalamineWorkbook, name: str) -> _Sheet:
    try:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return _Sheet(name, workbook.get_sheet_by_name(name, load_merged_cells=False), [])
    return _Sheet(name, cells, cells.merged_cell_ranges)


def _has_messages(sheet: _Sheet, reading: Reading) -> bool:
    rows = list(filter(filled, sheet.cells.to_python(nrows=_TOP_ROWS)))
    labelled = sum(any(map(reading.values.get, row)) for row in rows)
    is_table = known_header(rows, reading) is not None or 2 * labelled > len(rows)
    return is_table or label_of_name(sheet.name) is not None


def _numbered_rows(sheet: _Sheet) -> Iterator[NumberedRow]:
    """A cell that is merged down several rows, such as their common label, is in each of them."""
    if sheet.cells.start is None:
        return
    first_column = sheet.cells.start[1]
    starting = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged:
        starting[top + 1].append((left - first_column, bottom + 1))
    above: dict[int, tuple[Any, int]] = {}  # By column: the value, and the last row it is in.
    for number, cells in enumerate(sheet.cells.iter_rows(), 1):
        if above and filled(cells):
            above = {column: merged for column, merged in above.items() if number <= merged[1]}
            for column, (value, _) in above.items():
                cells[column] = value
        for column, last in starting.get(number, ()):
            if 0 <= column < len(cells):
                above[column] = cells[column], last
        yield number, cells
