"""The label that a cell's value, or the name of a file or folder, stands for."""

import re
import unicodedata
from collections.abc import Sequence

from despam.corpus.notes import quoted
from despam.corpus.options import ReadOptions
from despam.errors import CorpusError
from despam.verdict import Label


def _meanings(spam: str, ham: str) -> dict[str, Label]:
    spam_words: dict[str, Label] = dict.fromkeys(spam.split(), "spam")
    return spam_words | dict.fromkeys(ham.split(), "ham")


_WORDS = _meanings(
    "spam junk scam phishing phish smish smishing fraud спам "
    "垃圾 诈骗 詐騙 欺诈 스팸 스미싱 피싱 迷惑 スパム",
    "ham normal legit legitimate notspam nonspam nospam notjunk неспам "
    "正常 非垃圾 非诈骗 非詐騙 非欺诈 정상 비스팸",
)
_VALUES = _WORDS | _meanings("phishingemail", "ok otp safe safeemail benign 일반 햄 通常")
# These say yes or no, but only the column's name says to what.
_FLAGS = _meanings("1 true yes 是 예 네 はい", "0 false no 否 不是 아니오 아니요 いいえ")
_INITIALS = _meanings("y", "n")
# "Mail" or "text", which Chinese, Japanese and Korean join to a label: 垃圾短信, 스팸메일.
KIND_OF_MESSAGE = (
    "短信|信息|消息|邮件|评论|簡訊|訊息|郵件|문자|메시지|메세지|메일|댓글|メール|メッセージ"
)
_KIND_AT_END = re.compile(f"(?<=\\w)(?:{KIND_OF_MESSAGE})$")
_NAMES = _WORDS | _meanings("spams scams", "hams inbox sent")
# With any other word, a name only mentions a label: spam-filter, spam_dataset, "Re: spam".
_FILLER = re.compile(
    "e|e?mails?|m?box|messages?|msgs?|sms|texts?|comments?|samples?|examples?|lines|folder|items"
    "|easy|hard|train(?:ing)?|test|learn(?:ed)?|old|new|my|known|missed|confirmed|archive|part"
    f"|{KIND_OF_MESSAGE}"
)
_LETTERS = re.compile(r"[^\W\d_]+")
_NEGATION = re.compile(r"(?<![a-z])(no[nt]?)[\W_]+(?=spam|junk)")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")
_PUNCTUATION = re.compile(r"(?<=\w)[\s_-]+(?=\w)")
_LONGEST_VALUE = 100


def label_of_name(name: str) -> Label | None:
    """Dots part a name, as in `.INBOX.Junk`, `spam.mbox` and `0001.ham.txt`; the last wins."""
    for part in reversed(_NEGATION.sub(r"\1", folded(name)).split(".")):
        words = [word for word in _LETTERS.findall(part) if not _FILLER.fullmatch(word)]
        labels = {_NAMES.get(_KIND_AT_END.sub("", word)) for word in words}
        if len(labels) == 1 and None not in labels:
            return labels.pop()
    return None


def plain_value(cell: object) -> str:
    """One spelling for `Not Spam` and `not_spam`, and for 1, `1.0` and ` 1`."""
    text = folded(str(cell)).strip()
    text = text.strip("'\"").removeprefix("__label__").removesuffix(".")
    number = _WHOLE_NUMBER.fullmatch(text)
    return number[1] if number else _PUNCTUATION.sub("", text)


class LabelValues:
    """The well-known values of a label column, and those that the user added."""

    def __init__(self, options: ReadOptions) -> None:
        spam, ham = _plain_values(options.spam_labels), _plain_values(options.ham_labels)
        if both := spam & ham:
            raise CorpusError(f"{min(both)!r} is given as both --spam-label and --ham-label")
        given: dict[str, Label] = {
            value: "spam" if value in spam else "ham" for value in spam | ham
        }
        # Where 0 is spam, 1 cannot be taken for spam too.
        flags = _FLAGS | _INITIALS
        is_reversed = any(flags.get(value, label) != label for value, label in given.items())
        self._labels = _VALUES | ({} if is_reversed else _FLAGS) | given
        self._initials = {} if is_reversed else _INITIALS

    def get(self, cell: object) -> Label | None:
        if len(str(cell)) > _LONGEST_VALUE:
            return None
        value = plain_value(cell)
        return self._labels.get(value) or self._labels.get(_KIND_AT_END.sub("", value))

    def in_label_column(self, cell: object) -> Label | None:
        """Here Y and N are labels too. Elsewhere they are as likely the names of columns."""
        return self.get(cell) or self._initials.get(plain_value(cell))

    def is_word(self, cell: object) -> bool:
        """Whether the value is a label whatever its column is called."""
        return self.get(cell) is not None and plain_value(cell) not in _FLAGS


def unknown_label(source: str, value: str, may_be_header: bool = False) -> CorpusError:
    if not value.strip():
        return CorpusError(
            f"{source}: the label is missing; fill it in, or name its column with --label-column"
        )
    shown = quoted(value.strip())
    return CorpusError(
        f"{source}: unknown label {shown}; add --spam-label {shown} or --ham-label {shown}"
        + (f", or --label-column {shown} if the line is a header" if may_be_header else "")
    )


def folded(text: str) -> str:
    """macOS writes Korean and Japanese names with their letters taken apart."""
    return unicodedata.normalize("NFKC", text).casefold()


def _plain_values(values: Sequence[object]) -> set[str]:
    return set(map(plain_value, [values] if isinstance(values, str) else values))
