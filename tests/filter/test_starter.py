"""The first day: nothing has been taught."""

import random
import re
from pathlib import Path

import pytest

from benchmarks.disguises import HARMLESS, OF_WORDS
from despam import SpamFilter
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


@pytest.fixture
def taught_old_corpus(spam_filter, texts):
    """As in old corpora, all of its ham is chat, with no number or link."""
    spam_filter.learn_many(
        (text, label) for text, label in texts if label == "spam" or not re.search(r"[\d/]", text)
    )
    return spam_filter


NOTICES = [
    "Account XX4410 debited Rs 2,500.00 on 12-03-26. Not you? Call 1800 202 6161 now",
    "Ihr Paket 00340434161094 kommt heute 10-14 Uhr. Infos: https://www.dhl.de/t/8812",
    "Your card ending 4410 was charged $412.00 at BEST BUY. Not you? Call 800 555 0142",
]


def test_an_old_corpus_does_not_condemn_the_notices_that_it_lacks(taught_old_corpus):
    alone = SpamFilter(":memory:", starter=False)
    alone.store = taught_old_corpus.store
    for notice in NOTICES:
        assert alone.check(notice).label == "spam"
        explanation = taught_old_corpus.explain(notice)
        assert explanation.verdict.label == "unsure"
        assert "unlike the spam that was taught" in [clue.text for clue in explanation.ham]


def test_the_starter_does_not_hold_back_what_was_taught_as_spam(taught_old_corpus):
    notice = "Account XX{0} debited Rs {0}.00 at {1}. Not you? Call 1800 202 6161"
    shops = [f"SHOP {letter * 3}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    taught_old_corpus.learn_many(
        (notice.format(4400 + number, shop), "spam") for number, shop in enumerate(shops)
    )
    assert taught_old_corpus.check(notice.format(4471, "SHOP")).label == "spam"


def test_taught_mail_does_not_make_those_notices_look_familiar(taught_old_corpus):
    written = Path(__file__).parents[2] / "starter" / "written" / "mails-en.tsv"
    rows = [line.split("\t") for line in written.read_text("utf-8").splitlines()[1:]]
    taught_old_corpus.learn_many(
        (f"Subject: {subject}\n\n{text}".encode(), label)
        for label, _, subject, text in rows
        if label == "spam" or not re.search(r"[\d/]", text)
    )
    assert "spam" not in [verdict.label for verdict in taught_old_corpus.check_many(NOTICES)]


def test_signals_that_no_example_showed_still_count(spam_filter):
    words = [
        "lunch",
        "report",
        "garden",
        "notes",
        "budget",
        "prize",
        "casino",
        "pills",
        "offer",
        "bonus",
    ]
    chance = random.Random(0)
    spam_filter.learn_many(
        (f"From: a@example.org\n\n{' '.join(chance.choices(some, k=30))}".encode(), label)
        for some, label in [(words[:5], "ham"), (words[5:], "spam")] * 600
    )
    mail = "From: PayPal <a@{0}>\nDKIM-Signature: d={0}\n\nConfirm it at https://{0}/login"
    real, forged = (mail.format(host).encode() for host in ("paypal.com", "pp-secure.top"))
    assert [each.label for each in spam_filter.check_many([real, forged])] == ["ham", "spam"]

    spam_filter.learn_many((forged + b" %d" % number, "ham") for number in range(25))
    assert spam_filter.check(forged).label == "ham"
