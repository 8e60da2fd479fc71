"""Finds a table's header, which may be missing or lie under a title."""

import re
from collections.abc import Sequence

from despam.corpus.reading import Reading
from despam.corpus.tables.rows import Cells, filled, text_of, used_width

# Column names, as `plain_name` spells them. An earlier pattern beats a later one.
TEXT_NAMES = (
    re.compile(
        "(?:e?mail|sms|message|msg|comment)?(?:texts?|body|content|messages?|msg)|sms|comments?"
        "|teks|pesan|texte|texto|testo|mensaje|mensagem|nachricht|inhalt|текст|сообщение"
        "|内容|短信|短信内容|文本|正文|消息|本文|내용|본문|메시지|문자|텍스트"
    ),
    re.compile("v2|e?mails?|tweet|sentence|html"),
)
SUBJECT_NAMES = re.compile("(?:e?mail)?subject|betreff|主题|件名|제목")
LABEL_NAMES = re.compile(
    "(?:spam|class)?labels?(?:num)?|class|(?:is)?spam|spamham|hamspam|target"
    "|标签|类别|分类|ラベル|라벨|레이블|분류|метка"
)
# These columns hold labels in some tables and something else in others.
VAGUE_LABEL_NAMES = re.compile(
    "v1|y|(?:e?mail|sms|message)?type|category|kategorie?|verdict|classification|etiqueta|类型|구분"
)

_MAX_TITLE_ROWS = 20
_NAME = re.compile(r"(?=.{0,40}$)[^\W\d][\w/#()-]*+(?:[ .:]++[\w/#()-]++)?\??")
_UNNAMED = re.compile(r"(?:Unnamed: \d+)?")


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name[:100].casefold())


def known_header(rows: Sequence[Cells], reading: Reading) -> int | None:
    """The row above the data that has the most well-known names, or names that the user gave."""
    options = reading.options
    given = {plain_name(str(name)) for name in (options.text_column, options.label_column) if name}
    patterns = (*TEXT_NAMES, SUBJECT_NAMES, LABEL_NAMES, VAGUE_LABEL_NAMES)
    best, most = None, (0, 0)
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        cells = filled(row)
        names = [plain_name(cell) for cell in cells]
        known = sum(
            (name in given and not name.isdigit()) or any(p.fullmatch(name) for p in patterns)
            for name in names
        )
        # "spam" is both a label and a column's name.
        if known < 2 and len(cells) > 1 and any(map(reading.values.get, cells)):
            if "spam" in names or not position or len(filled(rows[position - 1])) > 1:
                break
        elif known > most[0] and (known > 1 or len(cells) > 1 or _is_first(rows, position)):
            best, most = position, (known, len(cells))
        elif best is not None and most[1] > 1:
            break
    return best


def _is_first(rows: Sequence[Cells], position: int) -> bool:
    """In a list of texts, "message" is a header at the top or under a title, and else a text."""
    return position < 3 and plain_name(filled(rows[position])[0]) != "spam"


def find_header(rows: Sequence[Cells], reading: Reading) -> int | None:
    """Which of the first rows, none of them empty, is the header."""
    if (position := known_header(rows, reading)) is not None:
        return position
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        cells = filled(row)
        if len(cells) > 1:
            is_numbering = cells == [str(number) for number in range(len(cells))]  # From pandas.
            return (
                position if is_numbering or _are_names(row, rows[position + 1 :], reading) else None
            )
    return None


def _are_names(row: Cells, below: Sequence[Cells], reading: Reading) -> bool:
    cells = filled(row)
    if not below or not all(map(_NAME.fullmatch, cells)):
        return False
    if any(reading.values.get(cell) and cell.lower() != "spam" for cell in cells):
        return False
    for column, cell in enumerate(row):
        values = filled([other[column] for other in below if column < len(other)])
        name = text_of(cell).strip()
        if name in values or (
            reading.values.get(name) and any(map(reading.values.is_word, values))
        ):
            return False
    return not _may_be_example(row, below, reading)


def _may_be_example(row: Cells, below: Sequence[Cells], reading: Reading) -> bool:
    """Above labels and texts, `promo,Big sale` may as well be a message, and must not be lost."""
    has_labels = False
    for column, cell in enumerate(row):
        values = filled([other[column] for other in below if column < len(other)])
        name = text_of(cell).strip()
        if 2 * sum(map(bool, map(reading.values.get, values))) >= len(values) > 0:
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
