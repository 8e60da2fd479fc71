"""Broken mail reads as a mail client would show it."""

import base64
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from despam.message import parse
from despam.message.identity import identity


def mail(body, header=""):
    body = body if isinstance(body, bytes) else body.encode()
    return f"From: Ann <ann@example.org>\nSubject: Hi\n{header}\n".encode() + body


def page(html):
    return parse(mail(html, "Content-Type: text/html\n"))


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("gb2312", "gbk", "朱镕基的发票"),
        ("ks_c_5601-1987", "cp949", "똠방각하 대출"),
        ("windows-874", "cp874", "เครดิตฟรี"),
        ("iso-2022-jp", "iso2022_jp", "お知らせです"),
        ("iso-8859-1", "cp1252", "“Free” €5"),
        ("iso-8859-1", "utf-8", "Grüße"),
        ("utf-16", "utf-16", "wide letters"),
        ("", "utf-8", "привет"),
        ("unknown-8bit", "cp1252", "Only £5 for a café crème"),
        ("", "cp1251", "Здравствуйте! Предлагаем вам выгодный кредит без справок и поручителей."),
        ("nonsense", "gbk", "您好，我们公司可以为您提供各种发票，欢迎来电咨询，谢谢。"),
    ],
)
def test_charsets(charset, codec, text):
    header = f'Content-Type: text/plain; charset="{charset}"\nContent-Transfer-Encoding: base64\n'
    assert parse(mail(base64.encodebytes(text.encode(codec)), header)).text == text


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        (b"=?gb2312?b?xOO6ww==?=", "你好"),
        (b"=?utf-8?B?5L2g5Q==?=\n =?utf-8?B?pb0=?=", "你好"),
        (b"=?iso-8859-1?q?caf=E9_?= =?utf-8?q?cr=C3=A8me?=", "café crème"),
        (b"a=?utf-8?q?b?=c", "abc"),
        (b"raw \xa35", "raw £5"),
        ("直接".encode(), "直接"),
        (b"[SPAM] Lunch", "Lunch"),
        (b"Re: *****SPAM***** Lunch", "Re: Lunch"),
        (b"two\n\tlines", "two lines"),
    ],
)
def test_subjects(written, subject):
    assert parse(b"Subject: " + written + b"\n\nbody").subject == subject


@pytest.mark.parametrize(
    ("written", "name", "address"),
    [
        ("Ann <Ann@Example.org>,", "Ann", "ann@example.org"),
        ("ann@example.org (Ann Lee)", "Ann Lee", "ann@example.org"),
        ('"boss@firm.example" <thief@bad.example>', "boss@firm.example", "thief@bad.example"),
        ('"<boss@firm.example>" thief@bad.example', "boss@firm.example", "thief@bad.example"),
        (
            "=?utf-8?q?=3Cboss=40firm.example=3E?= <x@bad.example>",
            "boss@firm.example",
            "x@bad.example",
        ),
        ("nobody", "nobody", ""),
    ],
)
def test_senders(written, name, address):
    message = parse(f"From: {written}\nMessage-ID: <[a]@[b]>\n\nbody".encode())
    assert (message.sender_name, message.sender) == (name, address)


MULTIPART = "Content-Type: multipart/mixed; boundary=b\n"


@pytest.mark.parametrize(
    "raw",
    [
        mail("d2luIG1vbmV5\n____\nThe list's footer\n", "Content-Transfer-Encoding: base64\n"),
        mail("d2luIG\n1vbmV5IQ", "Content-Transfer-Encoding: BASE64\n"),
        mail(b"win mo=\nney \xa3 =zz", "Content-Transfer-Encoding: quoted-printable\n"),
        mail("win money", MULTIPART),
        mail("win money", "Content-Type: multipart/mixed\n"),
        mail("--b\nContent-Type: text/plain\nwin money\n--b--", MULTIPART),
        mail("--b\n\nwin money", MULTIPART),
        mail("--b\nContent-Type: message/rfc822\n\nSubject: inner\n\nwin money\n--b--", MULTIPART),
        mail(
            "--b\nContent-Type: multipart/related; boundary=b1\n\n--b1\n\nwin money\n--b1--\n--b--",
            MULTIPART,
        ),
        mail("win money", "Content-Type: rubbish\n"),
        b"Subject: no blank line\nwin money\n\nsecond paragraph",
        b" Subject: a leading space\n\nwin money",
        b"win money",
    ],
)
def test_the_text_is_found_in_broken_structures(raw):
    assert parse(raw).text.startswith("win money")


def test_a_wrapped_header_line_does_not_end_the_header():
    raw = b"Subject: one\ntwo\nContent-Transfer-Encoding: base64\n\nd2luIG1vbmV5"
    assert parse(raw).text == "win money"


@pytest.mark.parametrize(
    "html",
    [
        "Vi<b>ag</b>ra",
        "Vi<!-- x -->ag<unknown></unknown>ra",
        "<title>news</title><style>p {}</style><script>x</script>Viagra",
        'Via<span style="DISPLAY: none !important">news</span>gra',
        'Via<span style="font-size:0px">news</span>gra',
        'Viagra<div style="max-height:0;overflow:hidden">news</div>',
        'Viagra<p style="position:absolute;left:-9999px">news</p><p hidden>news</p>',
        'Viagra<p style="opacity:0">news</p><font color="#FFFFFF">news</font>',
        '<style>.quiet { display: none }</style>Viagra<p class="quiet">news</p>',
        '<div style="font-size:0"><p style="font-size:14px">Viagra</p></div>',
        '<table><tr><td bgcolor="#000"><span style="color:#fff">Viagra</span></table>',
        '<style>@media print { .a{color:red} .b{display:none} }</style><p class="b">Viagra',
        "<div>" * 2000 + "Viagra",
    ],
)
def test_html_reads_as_it_is_shown(html):
    assert page(html).text == "Viagra"


def test_blocks_part_words():
    assert page("<p>a</p>b<br>c<table><tr><td>d<td>e</table>").text.split() == list("abcde")


def test_the_html_part_is_judged_and_attachments_are_named():
    composed = EmailMessage()
    composed.set_content("harmless")
    composed.add_alternative(
        '<a href="HTTP://bank.example@Bad.example\\x">www.bank.example</a>', "html"
    )
    composed.add_attachment(
        b"MZ", "application", "octet-stream", filename="Rechnung für März " * 4 + ".exe"
    )
    message = parse(composed.as_bytes())
    assert message.text == "www.bank.example"
    assert message.links == (("bad.example", "www.bank.example"),)
    assert message.attachments == ("application/octet-stream " + "Rechnung für März " * 4 + ".exe",)


@given(
    st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1, max_size=300),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
)
def test_it_reads_what_the_standard_library_writes(text, encoding):
    composed = EmailMessage()
    composed.set_content(f"x{text}x", cte=encoding)
    composed.add_attachment(b"\0\1", "image", "png", filename="a.png")
    assert parse(composed.as_bytes()).text == f"x{text}x"


LIVE = b"Message-ID: <1@example.org>\nFrom: ann@example.org\nSubject: Hi\n\nOne\nFrom here on\n"


@pytest.mark.parametrize(
    "copy",
    [
        LIVE.replace(b"\n", b"\r\n"),
        LIVE.rstrip(),
        LIVE + b"\n\n",
        b"From ann@example.org Sat Jan  2 10:00:00 2027\n"
        + LIVE.replace(b"\nFrom h", b"\n>From h"),
        b"X-Spam-Flag: YES\nX-Spam-Status: Yes,\n\tscore=9\nX-Rspamd-Score: 9\n" + LIVE,
        b"Status: RO\nX-UID: 7\nX-Gmail-Labels: Spam\nReturn-Path: <a@example.org>\n" + LIVE,
        LIVE.replace(b"Subject: ", b"Subject:[SPAM] "),
    ],
)
def test_storage_and_other_filters_change_nothing(copy):
    assert parse(copy) == parse(LIVE)


def test_identity_survives_delivery_but_needs_more_than_a_message_id():
    delivered = b"Received: from a by b\n" + LIVE
    assert identity(parse(delivered)) == identity(parse(LIVE))
    assert identity(parse(LIVE.replace(b"One", b"Two"))) != identity(parse(LIVE))
