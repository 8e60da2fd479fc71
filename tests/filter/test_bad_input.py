"""Every message gets a verdict, in bounded time and memory."""

import json
import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from despam import SpamFilter

PIECES = [
    *(b"\n", b"\n\n", b"\r", b" ", b'"', b"<", b">", b"@", b"=", b"\xff", b"\0", b"\n--b\n"),
    *(
        b"\nSubject: ",
        b"\nFrom: ",
        b"\nReply-To: a@",
        b"\nDKIM-Signature: d=",
        b"=?",
        b"?b?",
        b"?=",
    ),
    *(b"\nContent-Type: ", b"text/html", b"message/rfc822", b"multipart/mixed; boundary=b"),
    *(b"; charset=", b"utf-16", b"; name*=", b"\nContent-Transfer-Encoding: base64", b"http://"),
    *(b"<a href=", b"<style>", b".a{display:none}", b"<p style=color:#fff>", b"&#xD800;", b"."),
]
MAILS = st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=40).map(b"".join)
TEXTS = st.text(st.characters(exclude_categories=()))

HTML = "b'Content-Type: text/html\\n\\n'"
NESTED = "b'Content-Type: multipart/mixed; boundary=%d\\n\\n--%d\\n'"
# Each is an expression, since the messages are too large to pass to another process.
PAST_THE_LIMITS = {
    "size": "b'Subject: a\\n\\n' + b'word ' * 10_000_000",
    "one long line": "b'a' * 20_000_000",
    "one long text": "'a ' * 10_000_000",
    "header count": "b'X-A: b\\n' * 1_000_000",
    "one long field": "b'Subject: ' + b'=?a?b?' * 1_000_000",
    "unclosed quotes": "b'From: ' + b'\"(\\\\' * 100_000",
    "MIME depth": f"b''.join({NESTED} % (n, n) for n in range(20_000))",
    "enclosed mails": "b'Content-Type: message/rfc822\\n\\n' * 50_000",
    "parts": f"{NESTED} % (1, 1) + (b'\\n--1\\n' + {HTML} + b'<p>a' * 1000) * 10_000",
    "HTML depth": f"{HTML} + b'<div>' * 500_000",
    "nested hidden text": f"{HTML} + b'<div hidden>' * 20_000 + b'a' * 50_000",
    "nested white text": f"{HTML} + b'<p><font color=white>a' * 30_000",
    "unclosed tags": f"{HTML} + b''.join(b'<b id=%d>' % n for n in range(9000)) + b'<p>a' * 40_000",
    "style rules": f"{HTML} + b'<style>' + b'@media{{' * 20_000 + b'}}.a{{display:none' * 9000",
    "links": "b'://' * 1_000_000",
}
UNDER_CAPS = """
import resource
from despam import SpamFilter
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
spam_filter = SpamFilter(":memory:")
for message in [{}]:
    assert abs(spam_filter.check(message()).score) < 100
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.fixture(scope="module")
def taught(texts, spam_mail):
    spam_filter = SpamFilter(":memory:")
    spam_filter.learn_many(texts)
    spam_filter.learn(spam_mail[0], "spam")
    return spam_filter


@given(MAILS | st.binary() | TEXTS)
def test_anything_gets_a_finite_score_and_reasons_fit_for_json(taught, message):
    explanation = taught.explain(message)
    assert math.isfinite(explanation.verdict.score)
    json.dumps([explanation.spam, explanation.ham], ensure_ascii=False, allow_nan=False).encode()


@given(MAILS | TEXTS, st.sampled_from(["spam", "ham"]))
def test_anything_can_be_learned_and_forgotten(taught, message, label):
    before = taught.check(message)
    taught.learn(message, label)
    assert taught.check(message).label == label
    assert taught.forget(message)
    assert taught.check(message) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_past_every_limit_the_verdict_comes_under_caps_on_time_and_memory():
    program = UNDER_CAPS.format(", ".join(f"lambda: {each}" for each in PAST_THE_LIMITS.values()))
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert int(finished.stdout) < 400_000  # Kilobytes.
