"""What the starter trains on, tried without the corpora."""

from starter import sources
from starter.sources import WRITTEN, Source

SPAM = "Claim your cash prize of five hundred pounds today by calling this number"


def test_a_message_is_in_one_fold_only():
    first = Source("first", [(SPAM, True)], fold=0)
    beside = Source("beside", [(f"{SPAM} now", True)], fold=0)
    other = Source("other", [(f"{SPAM.upper()} !", True), ("Lunch?", False)], ["en", "fr"], fold=1)
    written = Source(WRITTEN, [("lunch", False), ("Dinner at eight", False)], ["en", "en"])
    kept = sources._without_repeats([first, beside, other, written])
    assert [len(source.examples) for source in kept] == [1, 1, 1, 1]
    assert (other.examples, other.languages) == ([("Lunch?", False)], ["fr"])


def test_only_public_sources_are_capped(monkeypatch):
    monkeypatch.setitem(sources._MOST_OF_A_CLASS, "text", 2)
    examples = [(f"Message {number}", False) for number in range(5)]
    assert [len(Source(name, examples).samples()) for name in ("public", WRITTEN)] == [2, 5]
