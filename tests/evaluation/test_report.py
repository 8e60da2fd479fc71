from html.parser import HTMLParser

import pytest

from despam.evaluation.report.blocks import percent

HOSTILE = '<script>alert(1)</script><img src="//x.example"> \x1b[31m[bold] 贷款 대출 confidential'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, text):
        self.text += text


@pytest.fixture(params=["inspect", "train", "evaluate"])
def command(request, write_corpus, noise, tmp_path):
    rows = [(label, f"{HOSTILE * (label == 'spam')} {noise()}") for label in ("spam", "ham") * 10]
    options = {
        "inspect": (),
        "train": ("--model", "bayes", "-o", tmp_path / "sms.model"),
        "evaluate": ("--model", "bayes", "--keep-duplicates"),
    }
    return (request.param, write_corpus(rows), *options[request.param])


def test_a_page_stands_alone_and_quotes_markup_as_text(despam, command, tmp_path):
    explain = () if command[0] == "inspect" else ("--explain",)
    printed = despam(*command, *explain, "--report", tmp_path / "report.html").stdout
    page = Page(tmp_path / "report.html")
    assert HOSTILE in page.text
    assert "quotes messages" in page.text
    assert page.tags.count("svg") >= 3
    assert not {"script", "img", "link"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)
    assert "\ufffd[31m[bold] 贷款" in printed


def test_no_quotes_leaves_out_messages_and_their_words(despam, command, tmp_path):
    printed = despam(*command, "--no-quotes", "--report", tmp_path / "report.html").stdout
    everything = printed + Page(tmp_path / "report.html").text
    assert not any(
        word in everything for word in ("alert", "confidential", "贷", "quotes messages")
    )


def test_figures_are_saved_as_png(despam, examples, tmp_path):
    despam("evaluate", examples, "--model", "bayes", "--figures", tmp_path / "figures")
    figures = sorted((tmp_path / "figures").iterdir())
    names = ["1-bayes-confusion", "comparison", "precision-recall", "roc"]
    assert [figure.stem for figure in figures] == names
    assert all(figure.read_bytes().startswith(b"\x89PNG") for figure in figures)


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = [0, 1e-5, 0.12345, 0.99999, 1]
    assert list(map(percent, shares)) == ["0.0%", "<0.1%", "12.3%", ">99.9%", "100.0%"]
