"""Finds a table's header, which may be missing or lie under a title."""

import re
from collections.abc import Sequence

from despam.corpus.labels import KIND_OF_MESSAGE, folded
from despam.corpus.reading import Reading
from despam.corpus.tables.rows import Cells, filled, filled_column, mostly, text_of, used_width

# Column names, as `plain_name` spells them. An earlier pattern beats a later one.
TEXT_NAMES = (
    re.compile(
        "(?:e?mail|sms|message|msg|comment)?(?:texts?|body|content|messages?|msg)|sms|comments?"
        "|teks|pesan|texte|texto|testo|mensaje|mensagem|nachricht|inhalt|текст|сообщение"
        f"|(?:sms|{KIND_OF_MESSAGE})*(?:内容|內容|文本|正文|原文|本文|내용|본문|원문|텍스트)"
        "|短信|消息|评论|簡訊|訊息|(?:문자)?(?:메시지|메세지)|문자|댓글|メッセージ"
    ),
    re.compile("v2|e?mails?|tweet|sentence|html"),
)
SUBJECT_NAMES = re.compile(
    f"(?:e?mail)?subject|betreff|(?:{KIND_OF_MESSAGE})?(?:主题|主旨|件名|제목)"
)
LABEL_NAMES = re.compile(
    "(?:spam|class)?labels?(?:num)?|class|(?:is)?spam|spamham|hamspam|target|метка"
    "|标签|標籤|类别|類別|分类|分類|ラベル|라벨|레이블|분류"
    f"|是否[为為是]?(?:垃圾|诈骗|詐騙)(?:{KIND_OF_MESSAGE})?|(?:스팸|스미싱|피싱)(?:여부|유무)"
)
# These columns hold labels in some tables and something else in others.
VAGUE_LABEL_NAMES = re.compile(
    "v1|y|(?:e?mail|sms|message)?type|category|kategorie?|verdict|classification|etiqueta"
    "|类型|類型|标注|標註|判定|구분|유형|판정"
)

_KNOWN_NAMES = (*TEXT_NAMES, SUBJECT_NAMES, LABEL_NAMES, VAGUE_LABEL_NAMES)
_MAX_TITLE_ROWS = 20
_NAME = re.compile(r"(?=.{0,40}$)[^\W\d][\w/#()-]*+(?:[ .:]++[\w/#()-]++)?[?.]?")
_UNNAMED = re.compile(r"(?:Unnamed: \d+)?")


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", folded(name[:100]))


def known_header(rows: Sequence[Cells], reading: Reading) -> int | None:
    """The row above the data that has the most well-known names, or names that the user gave."""
    options = reading.options
    given = {plain_name(str(name)) for name in (options.text_column, options.label_column) if name}
    best, most, widest = None, 0, 0
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        names = list(map(plain_name, filled(row)))
        known = sum(
            (name in given and not name.isdigit()) or any(p.fullmatch(name) for p in _KNOWN_NAMES)
            for name in names
        )
        if known < 2 and len(names) > 1 and _labels_in(row, rows[position + 1 :], reading):
            # "spam" is both a label and a column's name.
            if "spam" in names or not position or len(filled(rows[position - 1])) > 1:
                break
            continue
        # In a list of texts, "message" is a header at the top or under a title, and else a text.
        is_text = len(names) == 1 and (position > 2 or names == ["spam"])
        is_header = known > 1 or (known and not is_text and not _is_title(row, rows))
        # Of a header of two rows, the lower names more columns.
        if is_header and (known > most or (known == most > 1 and len(names) > widest)):
            best, most, widest = position, known, len(names)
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
    if any(plain_name(label) != "spam" for label in _labels_in(row, below, reading)):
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
