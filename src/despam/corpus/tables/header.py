"""Finds a table's header, which may be missing or lie under a title."""

import re
from collections.abc import Sequence

from despam.corpus.reading import Reading
from despam.corpus.tables.names import KNOWN_NAMES, LABEL_NAMES, plain_name
from despam.corpus.tables.rows import Cells, filled, filled_column, mostly, text_of, used_width

_MAX_TITLE_ROWS = 20
# A word or two. In a script without spaces, eight characters in a row are rather a sentence.
_NAME = re.compile(
    r"(?=.{0,40}$)(?!.*[\u3040-\ud7a3]{8})[^\W\d][\w/#()-]*+(?:[ .:]++[\w/#()-]++)?[?.]?"
)
_UNNAMED = re.compile(r"(?:Unnamed: \d+)?")


def known_header(rows: Sequence[Cells], reading: Reading) -> int | None:
    """The row above the data that has the most well-known names, or names that the user gave."""
    best, most, widest = None, 0, 0
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        width, known = len(filled(row)), _count_known(row, rows, reading)
        labels = _labels_in(row, rows[position + 1 :], reading) if known or width > 1 else []
        says_spam = any(map(_may_be_name, labels))
        if known < 2 and width > 1 and labels:
            if says_spam or not position or len(filled(rows[position - 1])) > 1:
                break
            continue
        # In a list of texts, "message" is a header at the top or under a title, and else a text.
        is_text = width == 1 and (position > 2 or says_spam)
        is_header = known > 1 or (known and not is_text and not _is_title(row, rows))
        # Of a header of two rows, the lower names more columns.
        if is_header and (known > most or (known == most > 1 and width > widest)):
            best, most, widest = position, known, width
        elif widest > 1:
            break
    return best


def find_header(rows: Sequence[Cells], reading: Reading) -> int | None:
    """Which of the first rows, none of them empty, is the header."""
    if (position := known_header(rows, reading)) is not None:
        return position
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        cells = filled(row)
        if len(cells) > 1 and not _is_title(row, rows):
            is_numbering = cells == [str(number) for number in range(len(cells))]  # From pandas.
            return (
                position if is_numbering or _are_names(row, rows[position + 1 :], reading) else None
            )
    return None


def _count_known(row: Cells, rows: Sequence[Cells], reading: Reading) -> int:
    options = reading.options
    given = {plain_name(str(name)) for name in (options.text_column, options.label_column) if name}
    known = 0
    for column, text in enumerate(map(text_of, row)):
        name = plain_name(text)
        if (name in given and not name.isdigit()) or KNOWN_NAMES.fullmatch(name):
            # "SMS" is no name where it is a common value of its column.
            values = filled_column([r for r in rows if r != row and used_width(r) > 1], column)
            known += _may_be_name(text) or values.count(text.strip()) <= len(values) // 5
    return known


def _may_be_name(label: str) -> bool:
    """The word "spam" is a label, but also the name of a column of 0 and 1."""
    return bool(LABEL_NAMES.fullmatch(plain_name(label)))


def _is_title(row: Cells, rows: Sequence[Cells]) -> bool:
    """A spreadsheet pads a title with empty cells, to the width of the table below."""
    least_width = 2 * len(filled(row))
    if len(row) < least_width or not filled(row[:1]):
        return False
    return 2 * sum(len(filled(other)) >= least_width for other in rows) >= len(rows)


def _labels_in(row: Cells, below: Sequence[Cells], reading: Reading) -> list[str]:
    """The cells that read as labels. Above the rows' numbers, "No." does not."""
    return [
        text
        for column, text in enumerate(map(text_of, row))
        if reading.values.get(text)
        if plain_name(text) != "no" or not mostly(filled_column(below, column), str.isdigit)
    ]


def _are_names(row: Cells, below: Sequence[Cells], reading: Reading) -> bool:
    if not below or not all(map(_NAME.fullmatch, filled(row))):
        return False
    if not all(map(_may_be_name, _labels_in(row, below, reading))):
        return False
    for column, cell in enumerate(row):
        values, name = filled_column(below, column), text_of(cell).strip()
        if name in values or (
            reading.values.get(name) and any(map(reading.values.is_word, values))
        ):
            return False
    return not _may_be_example(row, below, reading)


def _may_be_example(row: Cells, below: Sequence[Cells], reading: Reading) -> bool:
    """Above labels and texts, `promo,Big sale` may as well be a message, and must not be lost."""
    has_labels = False
    for column, cell in enumerate(row):
        values, name = filled_column(below, column), text_of(cell).strip()
        if mostly(values, reading.values.get):
            if reading.values.get(name):
                return False
            has_labels = True
        elif "_" in name or (values and not any(map(str.isalpha, "".join(values)))):
            return False
    return has_labels


def headerless_shape(rows: Sequence[Cells], reading: Reading) -> tuple[int, int]:
    """The number of columns that all rows have (more is spilt text), and the first row of data."""
    labelled = [row for row in rows if used_width(row) > 1 and any(map(reading.values.get, row))]
    if not labelled or 2 * len(labelled) < len(rows):
        return min(map(used_width, rows), default=1), 0
    start = rows.index(labelled[0])
    # Where labels come last, a lone cell is rather a text that lacks its label.
    is_titled = reading.values.get(labelled[0][0]) and all(used_width(r) == 1 for r in rows[:start])
    return min(map(used_width, labelled)), start if is_titled else 0


def column_names(header: Cells) -> list[str]:
    """A distinct name for each column, up to the last that has one."""
    written = [text_of(cell).strip() for cell in header]
    written = ["" if _UNNAMED.fullmatch(name) else name for name in written]
    names: dict[str, None] = {}
    for number, name in enumerate(written[: used_width(written)], 1):
        names[name if name and name not in names else f"{name} (column {number})".strip()] = None
    return list(names)
