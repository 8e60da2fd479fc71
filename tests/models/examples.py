"""Small made-up corpora that every model can learn. The words are model-written."""

import random

import numpy as np

from despam.message import parse
from despam.models.registry import create_model, settings_of

# For each language: spam's words, ham's words, words of both, and what goes between words.
_LANGUAGES = {
    "English": (
        "Winner prize claim cash urgent bonus",
        "lunch dinner mum garden tomorrow library",
        "the you for and today please with this",
        " ",
    ),
    "Chinese": (
        "中奖 优惠 贷款 免费 点击 领取",
        "吃饭 妈妈 回家 开会 散步 晚安",
        "我们 今天 这个 可以",
        "",
    ),
    "Japanese": (
        "当選 無料 クリック 副業 限定",
        "ごはん 母 会議 さんぽ 宿題",
        "今日 です ます これ",
        "",
    ),
    "Thai": ("รางวัล ฟรี เงินกู้ โบนัส คลิก", "กินข้าว แม่ ประชุม พรุ่งนี้ บ้าน", "และ ที่ ของ ครับ", ""),
    "Korean": (
        "당첨 대출 무료 클릭 할인",
        "점심 엄마 회의 산책 숙제",
        "오늘 우리 그리고 지금",
        " ",
    ),
}
LANGUAGES = tuple(_LANGUAGES)
_QUICK = {"batch_size": 16, "embedding_size": 16, "filters": 16, "device": "cpu"}


def texts_and_labels(count=200, seed=0, language="English"):
    """A third are spam. Length says nothing about the label."""
    spam, ham, shared, space = _LANGUAGES[language]
    chooser = random.Random(seed)
    is_spam = np.arange(count) % 3 == 0
    texts = []
    for label in is_spam:
        words = chooser.sample((spam if label else ham).split(), 3)
        words += chooser.choices(shared.split(), k=chooser.randrange(5))
        texts.append(space.join(chooser.sample(words, len(words))))
    return texts, is_spam


def examples(count=200, seed=0, language="English"):
    texts, is_spam = texts_and_labels(count, seed, language)
    return list(map(parse, texts)), is_spam


def quick_settings(name):
    return {key: value for key, value in _QUICK.items() if key in settings_of(name)}


def trained(name, data=None, **settings):
    model = create_model(name, **quick_settings(name) | settings)
    model.fit(*(data or examples()))
    return model
