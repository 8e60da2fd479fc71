import tracemalloc

import pytest

from despam import DespamError, SpamFilter

CAMPAIGN = "Hello {}, the garden club meets on Friday at {} in the old hall, bring your own chair"
THAI_SPAM = [
    f"{offer} สมัครวันนี้ไม่ต้องใช้เอกสาร ติดต่อเจ้าหน้าที่ของเราได้ตลอดทั้งวัน {reason}"
    for offer in ("เงินกู้ด่วนอนุมัติไว", "รับเครดิตฟรีเล่นได้ทุกเกม", "งานออนไลน์รายได้ดี", "ลุ้นรับทองคำ")
    for reason in ("ก่อนหมดเขต", "รับจำนวนจำกัด", "ถอนได้จริง", "แอดไลน์มาเลย", "อย่ารอช้า")
]
THAI_HAM = "วันนี้เราติดงานทั้งวัน ไม่ต้องรอกินข้าวนะ เดี๋ยวเอาเอกสารของเจ้าหน้าที่ไปให้ตอนเย็น"
NOTICE = (
    "From: {}\nSubject: Your receipt\n\n"
    "Thank you for your payment. You can see the details of it in your account at any time."
)


def labels(spam_filter, messages):
    return [verdict.label for verdict in spam_filter.check_many(messages)]


def test_knowing_nothing_it_is_unsure():
    assert SpamFilter(":memory:", starter=False).check("anything").probability == 0.5


def test_it_generalises_from_a_corpus(texts):
    spam_filter = SpamFilter(":memory:", starter=False)
    spam_filter.learn_many(texts[::2])
    verdicts = spam_filter.check_many(example.message for example in texts[1::2])
    right = [
        (verdict.score > 0) == (example.label == "spam")
        for verdict, example in zip(verdicts, texts[1::2], strict=True)
    ]
    assert sum(right) >= 0.85 * len(right)


@pytest.mark.parametrize("is_trained", [False, True])
def test_a_correction_holds_for_the_message_and_its_campaign(spam_filter, texts, is_trained):
    spam_filter.learn_many(texts if is_trained else [])
    first, second = CAMPAIGN.format("Ann", 7), CAMPAIGN.format("Bob", 8)
    assert "spam" not in labels(spam_filter, [first, second])
    spam_filter.learn(first, "spam")
    assert labels(spam_filter, [first, second]) == ["spam", "spam"]
    assert spam_filter.check("I will be home at seven, do we need anything?").label == "ham"
    spam_filter.learn(first, "ham")
    assert labels(spam_filter, [first, second]) == ["ham", "ham"]


def test_a_correction_outlasts_later_lessons(spam_filter, texts):
    corrected = next(example.message for example in texts if example.label == "spam") + " again"
    spam_filter.learn(corrected, "ham")
    spam_filter.learn_many(texts)
    assert spam_filter.check(corrected).label == "ham"


def test_opposite_corrections_of_similar_messages_both_hold(spam_filter):
    spam, ham = CAMPAIGN.format("Ann", 7), CAMPAIGN.format("Bob", 8)
    spam_filter.learn(spam, "spam")
    spam_filter.learn(ham, "ham")
    assert labels(spam_filter, [spam, ham]) == ["spam", "ham"]


def test_reporting_a_forged_notice_does_not_condemn_the_real_one(spam_filter):
    real = NOTICE.format("PayPal <service@paypal.com>\nDKIM-Signature: d=paypal.com").encode()
    spam_filter.learn(NOTICE.format("PayPal <a@hotel.example>").encode(), "spam")
    assert spam_filter.check(real).label != "spam"


@pytest.mark.parametrize("starter", [False, True])
@pytest.mark.parametrize("hams", [0, 1, 6])
def test_teaching_mostly_spam_condemns_no_wanted_text(texts, starter, hams):
    spam_filter = SpamFilter(":memory:", starter=starter)
    wanted = [example for example in texts if example.label == "ham"]
    for example in [*(each for each in texts if each.label == "spam"), *wanted[:hams]]:
        spam_filter.learn(*example)
    assert labels(spam_filter, [each.message for each in wanted[hams:]]).count("spam") <= 2


def test_a_first_ham_after_much_spam_condemns_no_wanted_text(spam_filter, texts):
    wanted = [example.message for example in texts if example.label == "ham"]
    for example in texts:
        if example.label == "spam":
            spam_filter.learn(*example)
    for taught in range(3):
        spam_filter.learn(wanted[taught], "ham")
        assert "spam" not in labels(spam_filter, wanted)


def test_a_correction_in_thai_condemns_no_other_thai(spam_filter):
    spam_filter.learn_many((text, "spam") for text in THAI_SPAM)
    assert labels(spam_filter, [THAI_SPAM[0].replace("วันนี้", "พรุ่งนี้")]) == ["spam"]
    explanation = spam_filter.explain(THAI_HAM)
    assert explanation.verdict.label != "spam"
    assert "signal" not in [clue.field for clue in explanation.spam]


def test_teaching_only_spam_condemns_no_wanted_mail(spam_filter, spam_mail, wanted_mail):
    for mail in spam_mail:
        spam_filter.learn(mail, "spam")
    assert set(labels(spam_filter, spam_mail)) == {"spam"}
    assert "spam" not in labels(spam_filter, wanted_mail)


def test_a_corpus_of_texts_condemns_no_wanted_mail(spam_filter, texts, wanted_mail):
    spam_filter.learn_many(texts)
    assert "spam" not in labels(spam_filter, wanted_mail)


def test_examples_overrule_the_starter(spam_filter, texts):
    opposite = {"spam": "ham", "ham": "spam"}
    spam_filter.learn_many((message, opposite[label]) for message, label in texts[::2])
    verdicts = spam_filter.check_many(example.message for example in texts[1::2])
    followed = [
        (verdict.score > 0) == (example.label == "ham")
        for verdict, example in zip(verdicts, texts[1::2], strict=True)
    ]
    assert sum(followed) >= 0.7 * len(followed)


def test_a_batch_scores_as_its_messages_do_alone(spam_filter, texts, spam_mail, wanted_mail):
    spam_filter.learn_many([*texts, *((mail, "spam") for mail in spam_mail)])
    spam_filter.learn(wanted_mail[0], "ham")
    messages = ["", b"", *wanted_mail, *(example.message for example in texts), "a b c", "!"] * 12
    together = [verdict.score for verdict in spam_filter.check_many(messages)]
    alone = [spam_filter.check(message).score for message in messages[: len(messages) // 12]]
    assert together == alone * 12


def test_users_who_check_in_bulk_take_no_lasting_memory(spam_filter, texts):
    messages = [example.message for example in texts] * 8
    tracemalloc.start()
    for name in range(20):
        user = spam_filter.for_user(f"user{name}")
        user.learn(*texts[name])
        user.check_many(messages)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 40_000_000  # A table for each would be 80 MB.


def test_misuse_is_refused_clearly(spam_filter):
    with pytest.raises(DespamError, match="'junk'"):
        spam_filter.learn("hello", "junk")
    with pytest.raises(TypeError, match="call check"):
        spam_filter.check_many("one text")
    with pytest.raises(TypeError, match=r"str .* or bytes"):
        spam_filter.check(None)


@pytest.mark.parametrize(
    ("spam", "ham", "word"),
    [
        ("cheap Zorblax today", "cheap apples today", "Zorblax"),
        ("купите Виагру сегодня", "купите хлеба сегодня", "Виагру"),
        ("你好，代开发票", "你好，明天见面", "代开发票"),
    ],
)
def test_explanations_quote_the_message_in_its_own_script(spam, ham, word):
    spam_filter = SpamFilter(":memory:", starter=False)
    spam_filter.learn_many([(spam, "spam"), (ham, "ham")])
    explanation = spam_filter.explain(spam)
    assert explanation.verdict == spam_filter.check(spam)
    assert next(clue.text for clue in explanation.spam if clue.field == "text") == word
