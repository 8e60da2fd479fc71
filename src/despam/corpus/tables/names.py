"""The well-known names of columns, as `plain_name` spells them."""

import re

from despam.corpus.labels import KIND_OF_MESSAGE, folded

# An earlier pattern beats a later one.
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
    f"|(?:是否[为為是]?)?(?:垃圾|诈骗|詐騙|迷惑|スパム|스팸|스미싱|피싱)(?:{KIND_OF_MESSAGE})?"
    "(?:여부|유무)?"
)
# These columns hold labels in some tables and something else in others.
VAGUE_LABEL_NAMES = re.compile(
    "v1|y|(?:e?mail|sms|message)?type|category|kategorie?|verdict|classification|etiqueta"
    "|类型|類型|标注|標註|判定|구분|유형|판정"
)
KNOWN_NAMES = re.compile(
    "|".join(each.pattern for each in (*TEXT_NAMES, SUBJECT_NAMES, LABEL_NAMES, VAGUE_LABEL_NAMES))
)
# In these, 1 means ham.
HAM_NAMES = re.compile(r"(?:is|是否)?(?:ham|no[nt]spam|legit|normal|safe|正常|정상)\w{0,5}")


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", folded(name[:100]))
