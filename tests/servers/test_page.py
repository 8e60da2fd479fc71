"""The web page, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from despam import SpamFilter
from tests.servers.harness import Server, eventually, mail, needs

expect.set_options(timeout=20_000)
SPAM = ["Win a cash prize now", "Claim your cash (c++) bonus", "免费领取现金大奖"]
HAM = ["See you at lunch", "Is lunch at noon?", "明天一起吃午饭"]


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    """What a server with no token prints."""
    needs("chromium")
    with Server(tmp_path_factory.mktemp("page"), "--http", "0", DESPAM_TOKEN="") as server:
        with SpamFilter(server.store, starter=False) as site:
            site.learn_many([*((text, "spam") for text in SPAM), *((text, "ham") for text in HAM)])
        yield eventually(lambda: re.search(r"Open (\S+)\n", server.log))[1]


@pytest.fixture(scope="module")
def browser(link):
    no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=[no_other_host])


@pytest.fixture
def page(browser, link):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert [url for url in requests if not url.startswith(link.partition("#")[0])] == []
    assert errors == []


def check(page, text):
    page.get_by_label("Check a message").fill(text)
    page.keyboard.press("Control+Enter")


def test_correct_a_verdict_and_undo_it_from_the_keyboard(page, link):
    page.goto(link)
    expect(page.locator("#ham-count")).to_have_text("3")
    assert "token" not in page.url
    check(page, "Cash after lunch? 免费领取")
    expect(page.locator("#text mark.spam", has_text="Cash")).to_be_visible()
    expect(page.locator("#text mark.spam", has_text="免费")).to_be_visible()
    expect(page.locator("#text mark.ham", has_text="lunch")).to_be_visible()
    before = page.locator("#probability").inner_text()

    for label in ["spam", "ham"]:
        button = page.get_by_role("button", name=f"This is {label}")
        for _ in range(10):
            if not button.evaluate("button => button === document.activeElement"):
                page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#label")).to_have_text(label.title())
        expect(page.locator(f"#{label}-count")).to_have_text("4")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#probability")).to_have_text(before)
    expect(page.locator("#ham-count")).to_have_text("3")


def test_a_dropped_mails_html_stays_text_and_can_be_forgotten(page, link):
    markup = '<img src="http://127.0.0.1:1/a" onerror="throw 1">'
    body = f"<p>Hello &lt;b&gt;there&lt;/b&gt;</p>{markup}<script>throw 2</script>"
    content = mail(markup, body, header="Content-Type: text/html\n").decode()
    page.goto(link)
    dropped = page.evaluate_handle(
        "mail => { const data = new DataTransfer(); "
        "data.items.add(new File([mail], 'a.eml')); return data }",
        content,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#subject")).to_have_text(markup)
    expect(page.locator("#text")).to_have_text("Hello <b>there</b>")

    page.get_by_role("button", name="This is spam").click()
    expect(page.locator("#range")).to_have_text("1–6 of 7")
    expect(page.locator("#examples li").first).to_contain_text(markup)
    page.get_by_role("button", name="Older").click()
    expect(page.locator("#examples li")).to_have_count(1)
    page.get_by_role("button", name="Newer").click()
    page.get_by_role("button", name=f"Forget: {markup}").click()
    expect(page.locator("#spam-count")).to_have_text("3")


def test_without_a_token_it_checks_and_shows_nothing_stored(page, link):
    address, token = link.split("#token=")
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(address)
    check(page, mail("Pasted source", "x" * 300).decode())
    expect(page.locator("#subject")).to_have_text("Pasted source")
    page.get_by_role("button", name="This is spam").click()
    expect(page.get_by_role("alert")).to_contain_text("Sign in")
    expect(page.locator("#taught")).to_be_hidden()

    page.keyboard.type(token + "\n")
    expect(page.locator("#spam-words")).to_contain_text("cash")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("#examples li")).to_have_count(0)
