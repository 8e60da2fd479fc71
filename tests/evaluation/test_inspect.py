from unicodedata import normalize

import pyarrow.parquet
import pytest

ROWS = [
    ("spam", "Cheap loans today, call 555 0101"),
    ("spam", "Cheap loans today, call 555 0101"),
    ("spam", "CHEAP LOANS today! Call 555 0177"),
    ("ham", "see you at the station"),
    ("spam", "see you at the station"),
    ("ham", "我到了"),
]


def test_an_example_counted_by_hand(records, write_corpus):
    (found,) = records("inspect", write_corpus(ROWS))
    assert (found["messages"], found["ham"], found["spam"]) == (6, 2, 4)
    exact = {"distinct": 4, "ham": 2, "spam": 2, "repeats": 2, "conflicting": 1}
    assert found["exact_duplicates"] == exact
    assert found["near_duplicates"] == exact | {"distinct": 3, "spam": 1, "repeats": 3}
    assert (found["vocabulary"], found["rare_words"]) == (15, 4)
    assert found["rare_share_of_tokens"] == pytest.approx(4 / 31)
    assert (found["tokens"]["max"], found["characters"]["max"]) == (6, 32)


def test_missing_values_are_counted_by_column(records, write_corpus):
    (table,) = records("inspect", write_corpus([*ROWS, ("ham", "")]))[0]["tables"]
    assert (table["rows"], table["missing"]) == (7, {"label": 0, "text": 1})


def test_a_parquet_file_is_described(records, tmp_path):
    table = pyarrow.table({"label": ["ham", "spam"], "text": ["on my way", None]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    (table,) = records("inspect", tmp_path / "a.parquet")[0]["tables"]
    assert (table["rows"], table["missing"]) == (2, {"label": 0, "text": 1})


def test_letters_that_macos_took_apart_count_as_whole(records, write_corpus):
    rows = [("ham", normalize(form, "지금 가는 중")) for form in ("NFC", "NFD")]
    (found,) = records("inspect", write_corpus(rows))
    assert (found["exact_duplicates"]["repeats"], found["characters"]["max"]) == (1, 7)


def test_the_tokeniser_and_the_rare_threshold_are_options(records, write_corpus):
    (found,) = records("inspect", write_corpus(ROWS), "--tokeniser", "keras", "--rare-below", 3)
    assert (found["vocabulary"], found["rare_words"]) == (13, 8)


def test_a_trailing_space_makes_a_near_duplicate_as_in_other_tools(records, write_corpus):
    (found,) = records("inspect", write_corpus([("ham", "on my way"), ("ham", "on my way ")]))
    assert (found["exact_duplicates"]["repeats"], found["near_duplicates"]["repeats"]) == (0, 1)


def test_a_split_is_the_one_that_evaluate_makes(records, examples):
    (found,) = records("inspect", examples, "--test-size", 0.3)
    tested = records("evaluate", examples, "--model", "bayes", "--test-size", 0.3)[0]
    assert found["test"]["spam"] == tested["per_class"]["spam"]["support"]
    assert found["training"]["messages"] + found["test"]["messages"] == 197
    assert found["giveaways"] == []


def test_features_of_one_class_are_called_out(despam, records, noise, tmp_path):
    marks = {"spam": ("X-Spam-Flag: YES\n", "trapped"), "ham": ("", "")}
    for label, (field, word) in marks.items():
        (tmp_path / label).mkdir()
        for at in range(12):
            (tmp_path / label / f"{at}.eml").write_text(
                "From ann@example.org Mon Jan  1 09:00:00 2024\n"
                f"From: ann@example.org\n{field}Subject: hello\n\n{noise()} {word}\n"
            )
    (found,) = records("inspect", tmp_path)
    features = [(each["kind"], each["value"], each["label"]) for each in found["giveaways"]]
    assert features == [("header", "X-Spam-Flag", "spam"), ("word", "trapped", "spam")]
    private = despam("inspect", tmp_path, "--no-quotes").stdout
    assert "X-Spam-Flag" in private
    assert "trapped" not in private


def test_one_class_is_described_with_a_warning(despam, write_corpus, tmp_path):
    result = despam("inspect", write_corpus(ROWS[:3]), "--report", tmp_path / "report.html")
    assert "only one class" in result.stdout


def test_no_messages_is_an_error(despam, write_corpus):
    assert "no messages" in despam("inspect", write_corpus([]), code=2).stderr
