import json

import pytest

from despam import DespamError, SpamFilter

TRUSTED = "mx.example.org"
PASS = f"{TRUSTED}; dmarc=pass (p=NONE) header.from=shop.example"


def mail(sender="news@shop.example", *results):
    fields = "".join(f"Authentication-Results: {result}\n" for result in results)
    return f"{fields}From: {sender}\nSubject: Offers\n\nAll that we sell is cheap today".encode()


@pytest.fixture
def condemning():
    """A filter that calls the shop's mail spam."""
    spam_filter = SpamFilter(":memory:", trusted_servers=[TRUSTED])
    spam_filter.learn(mail(), "spam")
    return spam_filter


@pytest.mark.parametrize(
    ("sender", "is_blocked"),
    [
        ("News <NEWS@Shop.example>", True),
        ("a@mail.shop.example", True),
        ("a@myshop.example", False),
        ("a@shop.example.org", False),
        ('"news@shop.example" <a@other.example>', False),
    ],
)
def test_a_blocked_domain(spam_filter, sender, is_blocked):
    spam_filter.block("shop.example")
    verdict = spam_filter.check(mail(sender))
    assert (verdict.rule == "block shop.example" and verdict.label == "spam") == is_blocked


@pytest.mark.parametrize(
    ("results", "label"),
    [
        ([PASS], "ham"),
        ([f"{TRUSTED}; spf=pass", PASS], "ham"),
        ([], "unsure"),
        ([PASS.replace(TRUSTED, "mx.bad.example")], "unsure"),
        ([PASS.replace("shop.example", "bad.example")], "unsure"),
        ([PASS.replace("pass", "none"), PASS], "unsure"),
        (
            [f'{TRUSTED}; spf=pass smtp.mailfrom="; dmarc=pass header.from=shop.example"@x'],
            "unsure",
        ),
        ([f"{TRUSTED}; spf=pass (; dmarc=pass header.from=shop.example)"], "unsure"),
    ],
)
def test_allow_makes_ham_only_with_a_trusted_dmarc_pass(condemning, results, label):
    condemning.allow("news@shop.example")
    verdict = condemning.check(mail("news@shop.example", *results))
    assert (verdict.label, verdict.rule) == (label, "allow news@shop.example")


def test_a_failure_counts_only_from_a_trusted_server():
    forged = mail("Shop <news@shop.example>", PASS.replace("pass", "fail"))
    trusting, doubting = (SpamFilter(":memory:", trusted_servers=each) for each in (TRUSTED, ()))
    assert doubting.check(forged) == doubting.check(mail("Shop <news@shop.example>"))
    assert trusting.check(forged).score > doubting.check(forged).score + 3


def test_the_closest_rule_wins_and_a_users_before_the_sites(spam_filter):
    spam_filter.block("shop.example")
    spam_filter.allow("news@shop.example")
    assert spam_filter.check(mail()).rule == "allow news@shop.example"
    ann = spam_filter.for_user("ann")
    ann.block("shop.example")
    assert ann.check(mail()).label == "spam"
    assert spam_filter.check(mail()).label != "spam"


def test_a_domain_outside_ascii(spam_filter):
    spam_filter.block("bücher.example")
    assert spam_filter.check(mail("a@xn--bcher-kva.example")).label == "spam"


@pytest.mark.parametrize("sender", ["PayPal", "Ann <ann@example.org>", "co.uk", "", "a@b"])
def test_only_addresses_and_domains_are_taken(spam_filter, sender):
    with pytest.raises(DespamError, match="domain"):
        spam_filter.allow(sender)


def test_the_commands(despam):
    despam("block", "Shop.example", "spam@other.example")
    despam("allow", "ann@example.org")
    assert despam("block").stdout == "block shop.example\nblock spam@other.example\n"
    assert "rule: block shop.example" in despam("check", "-", stdin=mail()).stdout
    despam("block", "--remove", "shop.example")
    assert "rule" not in json.loads(despam("check", "--json", "-", stdin=mail()).stdout)
    assert "not on the list" in despam("block", "--remove", "ann@example.org", code=2).stderr
    despam("allow", "bob@example.org", "Bob", code=2)
    assert despam("allow").stdout == "allow ann@example.org\n"
