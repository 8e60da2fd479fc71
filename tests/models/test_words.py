import pytest
from hypothesis import given
from hypothesis import strategies as st

from despam.models.words import as_written, keras_words, porter_stems, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("You've WON $5, snake_case!", "you've won $ 5 snake case"),
        ("You’ve won £５ 🎉", "you've won £ 5 🎉"),
        ("Привет, cafe\u0301", "привет café"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया"),
        ("免费VIP，领取", "免 费 vip 领 取"),
        ("無料のゲーム", "無 料 の ゲ ー ム"),
        ("무료 대출", "무 료 대 출"),
        ("ฟรี ๆ", "ฟร รี ๆ"),
    ],
)
def test_splits_any_script(text, words):
    assert split_words(text) == words.split()


def test_pairs_and_punctuation_are_options():
    assert split_words("免费，领", grams="both") == ["免", "费", "免费", "领"]
    assert split_words("免费，领", grams="pairs") == ["免费", "领"]
    assert split_words("【免】 ok!", punctuation=True) == ["【", "免", "】", "ok", "!"]


@given(st.text(st.characters(codec="ascii")), st.booleans())
def test_the_ascii_shortcut_changes_nothing(text, punctuation):
    slowly = split_words(text + " é", punctuation=punctuation)
    assert [*split_words(text, punctuation=punctuation), "é"] == slowly


def test_keras_splits_on_its_own_filters_and_plain_spaces_only():
    assert keras_words("Don't\tSTOP...£5 a\rb\xa0c") == ["don't", "stop", "£5", "a\rb\xa0c"]


def test_stems_are_porter_s_and_never_empty():
    assert porter_stems(["generously", "always", "s"]) == ["gener", "alwai", "s"]


def test_finds_how_each_word_was_written():
    assert as_written("FREE, ｗｉｎ!", split_words) == {"free": "FREE", "win": "ｗｉｎ"}
