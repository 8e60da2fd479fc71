import random
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from despam.evaluation.duplicates import exact_groups, near_groups

# Two texts of one campaign, and another in the same language.
CAMPAIGNS = [
    (
        "Your parcel 8841 is held at our depot. Pay the fee today to release it",
        "YOUR PARCEL 1207 is held at the depot!! Pay the fee today to release it",
        "Your sister called about the depot job, she starts today",
    ),
    (
        "尊敬的王先生，您已获得无抵押贷款额度50万元，当天放款，详情请咨询客服",
        "尊敬的李先生，您已获得无抵押贷款额度80万元，当天放款，详情请咨询客服",
        "王先生，您的会议改到明天下午，详情我晚点发给您",
    ),
    (
        "[광고] 김철수님 무직자도 당일 대출 가능, 최대 5000만원 즉시 입금해 드립니다",
        "[광고] 이영희님 무직자도 당일 대출 가능, 최대 3000만원 즉시 입금해 드립니다",
        "철수야 오늘 좀 늦을 것 같아, 먼저 자",
    ),
    (
        "เงินกู้ด่วน อนุมัติไว ไม่ต้องมีคนค้ำ วงเงิน 50000 บาท สมัครเลย",
        "เงินกู้ด่วน อนุมัติไว ไม่ต้องมีคนค้ำ วงเงิน 90000 บาท สมัครวันนี้",
        "ถึงบ้านแล้วนะ ไม่ต้องเป็นห่วง",
    ),
]


def random_words(rng, count):
    return ["".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(count)]


def test_exact_duplicates_point_to_their_first_copy():
    assert exact_groups(["a", "b", "a", "A", "b"]).tolist() == [0, 1, 0, 3, 1]


@pytest.mark.parametrize("texts", CAMPAIGNS)
def test_a_campaign_is_one_group_in_any_script(texts):
    assert near_groups(texts).tolist() == [0, 0, 2]


def test_texts_without_letters_are_not_lumped_together():
    assert near_groups(["", ":)", "???", ":)", "👍", "🎂"]).tolist() == [0, 1, 2, 1, 4, 5]


def test_edited_copies_are_found_among_thousands_and_nothing_else_is():
    rng = random.Random(0)
    originals = [random_words(rng, 20) for _ in range(3000)]
    copies = [[*words[:9], "changed", *words[10:]] for words in originals]
    groups = near_groups([" ".join(words) for words in originals + copies])
    assert groups.tolist() == [*range(3000)] * 2


def test_small_steps_do_not_chain_unrelated_texts():
    words = random_words(random.Random(0), 1020)
    groups = near_groups([" ".join(words[start : start + 20]) for start in range(1000)])
    assert 5 < np.bincount(groups).max() < 50


def test_a_large_campaign_stays_whole():
    names = random_words(random.Random(0), 2000)
    texts = [f"Dear {name}, {CAMPAIGNS[0][0]}" for name in names]
    assert set(near_groups(texts)) == {0}


@given(st.lists(st.text(st.characters(), max_size=30), max_size=20))
def test_copies_share_a_group_named_after_its_first_text(texts):
    groups = near_groups(texts + texts)
    assert groups[: len(texts)].tolist() == groups[len(texts) :].tolist()
    assert (groups <= np.arange(len(groups))).all()
    assert (groups[groups] == groups).all()
