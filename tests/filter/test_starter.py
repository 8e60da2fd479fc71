"""The first day: nothing has been taught."""

from pathlib import Path

import pytest

from benchmarks.disguises import HARMLESS, OF_WORDS
from despam.message.signals import POSES_AS_BRAND
from despam.models.online.starter import PATH

DEMO = (Path(__file__).parents[2] / "examples" / "demo.txt").read_text("utf-8").splitlines()
SPAM = [
    "Your parcel is held. Pay the $1.99 redelivery fee now at http://usps-redeliver.top to claim",
    "WINNER! You have been selected for a £900 cash prize. To claim call 09061 234567 now. T&Cs",
]


def test_it_is_small():
    assert PATH.stat().st_size <= 4_000_000


def test_the_demo(spam_filter):
    assert [verdict.label for verdict in spam_filter.check_many(DEMO)] == ["spam"] * 3 + ["ham"] * 3


def test_no_wanted_mail_is_spam(spam_filter, wanted_mail):
    assert "spam" not in [verdict.label for verdict in spam_filter.check_many(wanted_mail)]


def test_most_spam_is_caught_and_none_is_ham(spam_filter, spam_mail):
    labels = [verdict.label for verdict in spam_filter.check_many(spam_mail)]
    assert labels.count("spam") >= len(labels) * 2 / 3
    assert "ham" not in labels


def test_the_same_words_are_judged_by_who_sent_them(spam_filter):
    mail = "From: PayPal <a@{0}>\nDKIM-Signature: d={0}\n\n{1} https://{0}/login"
    real, forged = (mail.format(host, SPAM[1]).encode() for host in ("paypal.com", "pp.example"))
    assert spam_filter.check(real).label != "spam"
    explanation = spam_filter.explain(forged)
    assert explanation.verdict.label == "spam"
    assert POSES_AS_BRAND in [clue.text for clue in explanation.spam]


@pytest.mark.parametrize(
    "text",
    [
        "ᏂᎦᏓ ᎠᏂᏴᏫ ᏂᎨᎫᏓᎸᎾ ᎠᎴ ᎤᏂᏠᏱ 500 ᎤᎾᏕᎿ http://x.example/1",
        "Ikaakujumaarpat aningaasat 5000 akissarsiassatit sianerit 299123456 maannakkut!",
    ],
)
def test_an_unknown_language_is_unsure(spam_filter, text):
    assert spam_filter.check(text).label == "unsure"


@pytest.mark.parametrize("disguise", OF_WORDS.values(), ids=OF_WORDS)
def test_disguises_do_not_work(spam_filter, disguise):
    for spam in [
        *SPAM,
        "本公司长期代开各类正规发票，点数优惠，可验证后付款，联系王经理13800001234",
    ]:
        assert spam_filter.check(disguise(spam)).label == "spam"


def test_harmless_words_after_a_spam_do_not_save_it(spam_filter, texts):
    padded = [f"{spam} {HARMLESS}" for spam in SPAM]
    assert {verdict.label for verdict in spam_filter.check_many(padded)} == {"spam"}
    spam_filter.learn_many(texts)
    assert {verdict.label for verdict in spam_filter.check_many(padded)} == {"spam"}


@pytest.mark.parametrize(
    "text", ["Привет, я сегодня задержусь, не жди меня к ужину", "Θα αργήσω λίγο σήμερα το βράδυ"]
)
def test_real_russian_and_greek_are_not_punished(spam_filter, text):
    mail = f"From: a@example.org\nSubject: {text}\n\n{text}".encode()
    assert "spam" not in [verdict.label for verdict in spam_filter.check_many([text, mail])]
    assert "signal" not in [clue.field for clue in spam_filter.explain(mail).spam]
