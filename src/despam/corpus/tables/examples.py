"""Turns the rows of a table into examples."""

from collections.abc import Iterator
from itertools import chain, islice

from despam.corpus.example import Example, Row
from despam.corpus.labels import unknown_label
from despam.corpus.notes import Table, quoted
from despam.corpus.reading import Reading
from despam.corpus.tables.columns import Columns
from despam.corpus.tables.header import column_names, find_header, headerless_shape
from despam.corpus.tables.rows import Cells, NumberedRow, Rows, filled, text_of, used_width
from despam.verdict import Label

_EMPTY = ("", None)
_SAMPLE_ROWS = 100
_SAMPLE_SIZE = 1 << 22  # Characters, in case the rows are huge.


def read_table(rows: Rows, source: str, found: Label | None, reading: Reading) -> Iterator[Example]:
    """`found` is the label in the file's name, which counts only without a label column."""
    keeps_empty = not (rows.has_padding or reading.needs_labels)
    sample = _sample(rows.numbered, keeps_empty)
    names, header = rows.names, None
    if names is None:
        names, header, sample = _split_header(sample, source, reading)
    table = Table(source, names, missing=dict.fromkeys(names, 0), schema=rows.schema)
    table.is_from_spreadsheet = rows.is_from_spreadsheet
    reading.notes.tables.append(table)
    if not sample:
        return
    has_header = header is not None or rows.names is not None
    columns = Columns(names, [cells for _, cells in sample], has_header, source, reading)
    label_at = columns.label()
    text_at = columns.text(label_at)
    table.text_column = names[text_at]
    subject_at = columns.subject(text_at)
    _note_columns(columns, text_at, subject_at, label_at)
    label = reading.given
    if label:
        label_at = None
    elif label_at is None:
        label = _label_of_file(columns, text_at, found)

    width, missing, meanings = len(names), table.missing, _Meanings(source, reading)
    possible_header = None if has_header else sample[0][0]
    for number, cells in chain(sample, rows.numbered):
        if len(cells) != width and rows.names is None:
            cells = _fitted(cells, width, text_at, rows.delimiter)
        text = cells[text_at]
        text = (text if type(text) is str else text_of(text)).strip()
        if subject_at is not None:
            text = f"{text_of(cells[subject_at]).strip()}\n{text}".strip()
        if not (text or keeps_empty or filled(cells)) or cells == header:
            continue
        table.rows += 1
        if "" in cells or (rows.names and None in cells):
            for name, cell in zip(names, cells, strict=False):
                missing[name] = missing.get(name, 0) + (cell in _EMPTY)
        if not text:
            if reading.needs_labels:
                reading.notes.skip("rows with no text", f"{source}:{number}")
                continue
            reading.notes.add("no text in the row", f"{source}:{number}")
        if label_at is not None:
            value = cells[label_at]
            value = value if type(value) is str else text_of(value)
            label = meanings.known.get(value) or meanings.add(value, number, possible_header)
        yield Example(text, label, f"{source}:{number}", Row(names, cells))
    meanings.note()


class _Meanings:
    """The values met in one table's label column."""

    def __init__(self, source: str, reading: Reading) -> None:
        self.known: dict[str, Label] = {}
        self._source = source
        self._reading = reading

    def add(self, value: str, number: int, possible_header: int | None) -> Label | None:
        if label := self._reading.values.in_label_column(value):
            self.known[value] = label
        elif self._reading.needs_labels:
            raise unknown_label(f"{self._source}:{number}", value, number == possible_header)
        return label

    def note(self) -> None:
        if self._reading.needs_labels:
            for value, label in sorted({(v.strip(), label) for v, label in self.known.items()}):
                if value.lower() != label:
                    self._reading.notes.add(f"label {quoted(value)} is {label}", self._source)


def _sample(rows: Iterator[NumberedRow], keeps_empty: bool) -> list[NumberedRow]:
    sample, size = [], 0
    for row in islice((row for row in rows if keeps_empty or filled(row[1])), _SAMPLE_ROWS):
        sample.append(row)
        size += sum(map(len, filled(row[1]))) + len(row[1])
        if size > _SAMPLE_SIZE:
            break
    return sample


def _split_header(
    sample: list[NumberedRow], source: str, reading: Reading
) -> tuple[list[str], Cells | None, list[NumberedRow]]:
    """The columns' names, the header as rows that repeat it have it, and the rows below."""
    rows = [cells for _, cells in sample]
    position = find_header(rows, reading)
    if position is None:
        width, start = headerless_shape(rows, reading)
        names, header = [str(number + 1) for number in range(width)], None
    else:
        names, start = column_names(rows[position]), position + 1
        header = rows[position][: len(names)] if len(names) > 1 else []
    if start > (header is not None):
        reading.notes.skip("the title above the table", source)
    return names, header, sample[start:]


def _fitted(cells: Cells, width: int, text_at: int, delimiter: str) -> Cells:
    """Pad a short row. In a long one, join the text that spilled over."""
    if not any(cells[width:]):
        return cells[:width] + [""] * (width - len(cells))
    used = used_width(cells)
    end = text_at + 1 + used - width
    return [*cells[:text_at], delimiter.join(map(text_of, cells[text_at:end])), *cells[end:used]]


def _label_of_file(columns: Columns, text_at: int, found: Label | None) -> Label | None:
    possible = columns.possible_labels(text_at)
    if not columns.reading.needs_labels:
        return None if possible else found
    # Many a spam.csv holds ham too, under labels that we do not know.
    if possible or (found is None and len(columns.names) > 1):
        raise columns.unclear("label", possible or range(len(columns.names)))
    return columns.reading.label(found, columns.source)


def _note_columns(columns: Columns, text: int, subject: int | None, label: int | None) -> None:
    reading, names = columns.reading, columns.names
    remark = f"text from column {quoted(names[text])}"
    if subject is not None:
        remark += f" with {quoted(names[subject])}"
    if label is not None and reading.given:
        remark += f"; --{reading.given} overrides the labels in {quoted(names[label])}"
    elif label is not None and reading.needs_labels:
        remark += f", label from {quoted(names[label])}"
    reading.notes.add(remark, columns.source)
