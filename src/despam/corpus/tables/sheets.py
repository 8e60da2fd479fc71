"""Spreadsheets: XLSX, XLS and ODS."""

import zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from despam.corpus.archives import Allowance
from despam.corpus.options import position_of
from despam.corpus.reading import Reading, Stream
from despam.corpus.report import listed, quoted
from despam.corpus.spool import spooled
from despam.corpus.tables.header import known_header
from despam.corpus.tables.rows import Rows, filled
from despam.errors import CorpusError

_TOP_ROWS = 30


def sheet_rows(stream: Stream, source: str, reading: Reading, allowance: Allowance) -> Rows:
    with spooled(stream) as file:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as zipped:
                allowance.spend(sum(entry.file_size for entry in zipped.infolist()))
        file.seek(0)
        try:
            workbook = CalamineWorkbook.from_filelike(file)
            sheet = _choose(workbook, source, reading)
        except CalamineError as error:
            raise CorpusError(
                f"{source} cannot be opened as a spreadsheet ({error}); save it as XLSX or CSV"
            ) from error
    if len(workbook.sheet_names) > 1:
        reading.report.note(f"read sheet {quoted(sheet.name)}", source)
    return Rows(enumerate(sheet.iter_rows() if sheet.start else (), 1))


def _choose(workbook: CalamineWorkbook, source: str, reading: Reading) -> CalamineSheet:
    names = workbook.sheet_names
    if wanted := reading.options.sheet:
        position = position_of(wanted, names)
        if position is None:
            raise CorpusError(
                f"{source} has no sheet {quoted(wanted)}; give --sheet one of {listed(names)}"
            )
        return workbook.get_sheet_by_index(position, load_merged_cells=False)
    sheets = [
        workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = [sheet for sheet in sheets if sheet.start] or sheets[:1]
    if len(sheets) > 1:
        sheets = [sheet for sheet in sheets if _has_messages(sheet, reading)] or sheets
    if len(sheets) != 1:
        choices = listed([sheet.name for sheet in sheets] or names)
        raise CorpusError(f"{source}: cannot tell which of {choices} to read; name it with --sheet")
    return sheets[0]


def _has_messages(sheet: CalamineSheet, reading: Reading) -> bool:
    rows = list(filter(filled, sheet.to_python(nrows=_TOP_ROWS)))
    labelled = sum(any(map(reading.values.get, row)) for row in rows)
    return known_header(rows, reading) is not None or 2 * labelled > len(rows)
