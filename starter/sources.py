"""What the starter is trained on, cleaned of what gives a label away."""

import csv
import random
import re
from dataclasses import dataclass, field
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora
from despam.evaluation.duplicates import near_groups
from despam.message import Message, parse
from despam.models.online.starter import KINDS

WRITTEN = "model-written"
FOLDS = 4

# Their licences (GPL, AGPL, OSL) allow measuring, but not shipping what was trained on them.
_ONLY_MEASURED = (
    *("ec-cube", "openmage", "prestashop", "pretix", "wordpress"),
    *("sms-otphelper", "sms-pennywise", "sms-zh-autorule"),
)
# Sources that share messages are left out together. The rest are dealt out in turn.
_FOLD_OF = {
    **dict.fromkeys(("spamassassin-2003", "uci-sms", "nus-sms-en", "bn-sms"), 0),
    **dict.fromkeys(("enron1", "enron2", "enron5", "youtube", "zh-sms"), 1),
    **dict.fromkeys(("lists-2019-26", "india-chat-sms", "ko-messages", "id-sms"), 2),
    **dict.fromkeys(("scams-2023-25", "ru-telegram", "th-sms", "nus-sms-zh"), 3),
}
_TODAYS_CHAT = ("chatterbot-cjk", "ko-chatbot-data")
_MOST_OF_A_CLASS = {"mail": 2500, "text": 3000}  # From one public source.

_GIVEAWAYS = re.compile(
    r"\[(?:removed|[\w-]+-(?:users|devel|developer)|ILUG[\w -]*|zzzzteana|SA\w*)\]"
    r"|[_-]{20,}\s+[\w-]+ mailing list.{0,300}|\S*example\.(?:com|org|net)\S*"
    r"|\b(?:Example|Acme|Fabrikam|Northwind|Contoso|Alex|Maria|Robin|Kim|Noor|Sam|Doe|Roe)\b",
    re.DOTALL,
)
# Some corpora label as spam the codes, receipts, bills and carriers' reminders that people want.
_NOTICE = re.compile(
    r"\botp\b|verification code|debited|credited|receipt|invoice|successful|\bbill\b|delivered"
    r"|recharge|\b(?:airtel|jio)|验证码|账单|余额|尾号|消费\d|还款|欠费|已使用|剩余",
    re.IGNORECASE,
)
_MISLABELS_NOTICES = ("india-chat-sms", "zh-sms")


class Sample(NamedTuple):
    message: Message
    is_spam: bool
    source: str
    language: str  # Empty where the source does not say.


@dataclass
class Source:
    name: str
    examples: corpora.Labelled  # As published: for measuring.
    languages: list[str] = field(default_factory=list)
    fold: int | None = None  # None if it is never left out, and so never measured.

    def samples(self) -> list[Sample]:
        if self.name in _ONLY_MEASURED:
            return []
        listed = list(zip(self.examples, self.languages or [""] * len(self.examples), strict=True))
        random.Random(0).shuffle(listed)
        most = dict.fromkeys(KINDS, len(listed)) if self.name == WRITTEN else _MOST_OF_A_CLASS
        room = {is_spam: dict(most) for is_spam in (False, True)}
        samples = []
        for (raw, is_spam), language in listed:
            kind = "mail" if isinstance(raw, bytes) else "text"
            is_mislabelled = is_spam and self.name in _MISLABELS_NOTICES and _NOTICE.search(raw)
            if room[is_spam][kind] and not is_mislabelled:
                room[is_spam][kind] -= 1
                samples.append(Sample(self._cleaned(parse(raw)), is_spam, self.name, language))
        return samples

    def _cleaned(self, message: Message) -> Message:
        subject, text = (_GIVEAWAYS.sub("", part) for part in (message.subject, message.text))
        return Message(text.strip(), message.is_mail, subject.strip())


def is_of_today(name: str) -> bool:
    """Whether a source holds wanted notices and marketing, which the older corpora lack."""
    return name not in (*_FOLD_OF, *_TODAYS_CHAT, WRITTEN)


def load_sources(data: Path) -> list[Source]:
    public = {
        **{name: corpora.mails(data, name) for name in corpora.MAILS},
        **{name: corpora.texts(data, name) for name in corpora.TEXTS},
        **{f"nus-sms-{code}": corpora.personal_sms(data, code) for code in ("en", "zh")},
    }
    sources = [
        Source(name, corpora.distinct(examples), fold=_FOLD_OF[name])
        for name, examples in public.items()
    ]
    for turn, (name, records) in enumerate(corpora.today(data).items()):
        sources.append(_of_records(name, records, fold=turn % FOLDS))
    return _without_repeats([*sources, _of_records(WRITTEN, _written(), fold=None)])


def _of_records(name: str, records: list[dict[str, str]], fold: int | None) -> Source:
    examples = [(corpora.as_message(record), record["label"] == "spam") for record in records]
    return Source(
        name, examples, [record["lang"].replace("und", "")[:2] for record in records], fold
    )


def _without_repeats(sources: list[Source]) -> list[Source]:
    """Keep near duplicates only in the first fold that has them, so that none measures itself.

    A quarter of the spam in two of Enron's sets, for one, was taken from SpamAssassin's corpus.
    """
    folds = [source.fold for source in sources for _ in source.examples]
    firsts = near_groups([parse(raw).content for source in sources for raw, _ in source.examples])
    is_kept = iter([folds[first] == fold for first, fold in zip(firsts, folds, strict=True)])
    for source in sources:
        its_own = list(islice(is_kept, len(source.examples)))
        source.examples = list(compress(source.examples, its_own))
        source.languages = list(compress(source.languages, its_own))
    return sources


def _written() -> list[dict[str, str]]:
    records = []
    for path in sorted(Path(__file__).with_name("written").glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            records += [{**row, "kind": "", "lang": path.stem[-2:]} for row in rows]
    return records
