import pytest

from despam.message import parse, signals


def found(sender="Shop <news@mail.shop.co.uk>", header="", html="Hello"):
    raw = f"From: {sender}\n{header}Content-Type: text/html; charset=utf-8\n\n{html}"
    return set(parse(raw.encode()).signals)


def link(target, text="here"):
    return f'<a href="https://{target}/">{text}</a>'


def test_a_sound_sender():
    assert found(header="DKIM-Signature: v=1; d=shop.co.uk\n", html=link("www.shop.com")) == {
        signals.NAME_MATCHES_DOMAIN,
        signals.SIGNED_BY_SENDER,
        signals.LINKS_TO_SENDER,
    }


@pytest.mark.parametrize(
    ("signal", "mail"),
    [
        (signals.SIGNED_BY_SERVICE, {"header": "DKIM-Signature: d=other.co.uk; s=a\n"}),
        (signals.POSES_AS_BRAND, {"sender": "PayPal Support <a@hotel.example>"}),
        (signals.POSES_AS_BRAND, {"sender": "РауРаl <a@paypal-secure.com>"}),
        (signals.POSES_AS_BRAND, {"sender": "Netflix <a@netflix.com.bad.example>"}),
        (signals.NAME_SHOWS_OTHER_ADDRESS, {"sender": '"it@firm.example" <a@bad.example>'}),
        (signals.THROWAWAY_SENDER, {"sender": "a@offers.top"}),
        (signals.REPLY_TO_FREE_MAIL, {"header": "Reply-To: someone@gmail.com\n"}),
        (signals.REPLY_ELSEWHERE, {"header": "Reply-To: a@other.example\n"}),
        (signals.DISGUISED_LETTERS, {"header": "Subject: Your aссount\n"}),
        (signals.LINK_POSES_AS_BRAND, {"html": link("bad.example", "https://www.paypal.com")}),
        (signals.LINK_SHOWS_OTHER_HOST, {"html": link("bad.example", "www.other.example")}),
        (signals.LINK_TO_NUMBER, {"html": link("0xC0.0.2.1")}),
        (signals.LINK_TO_THROWAWAY, {"html": link("storage.googleapis.com")}),
        (signals.HIDDEN_TEXT, {"html": "Buy<p hidden>" + "filler " * 100}),
        (signals.RISKY_ATTACHMENT, {"header": "Content-Disposition: attachment; filename=a.HTM\n"}),
    ],
)
def test_each_sign_of_fraud(signal, mail):
    assert signal in found(**mail)
    assert signal not in found()


@pytest.mark.parametrize(
    "sender",
    [
        "Chase Miller <chase@gmail.com>",
        "Apple Tree Nursery <office@appletree.example>",
        "Amazon.de <versand@amazon.de>",
        "Facebook <a@facebookmail.com>",
        "iCloud <noreply@email.apple.com>",
    ],
)
def test_honest_names_do_not_pose_as_brands(sender):
    assert signals.POSES_AS_BRAND not in found(sender)


def test_a_click_counter_and_a_preview_line_are_no_fraud():
    html = "<p hidden>Our spring sale starts today</p>" + link("ct.sendgrid.net", "www.shop.co.uk")
    assert found(html=html) == {signals.NAME_MATCHES_DOMAIN, signals.LINKS_ELSEWHERE}
