import csv
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from despam.bulk import batches

FIELDS = ["source", "label", "probability", "confidence", "score"]
SUFFIXES = ["csv", "jsonl", "parquet"]
MAIL = b"From: ann@example.org\nSubject: Lunch\n\nSee you at six.\n"


def rows_of(path):
    if path.endswith(".parquet"):
        return pq.read_table(path).to_pylist()
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file) if path.endswith(".csv") else map(json.loads, file))


def write_records(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_row_for_each_message(despam, table, examples, spam_filter, monkeypatch, suffix):
    monkeypatch.setattr(batches, "MAX_MESSAGES", 37)
    summary = json.loads(despam("check", table, "-o", f"out.{suffix}", "--json").stdout)
    rows = rows_of(f"out.{suffix}")
    verdicts = spam_filter.check_many(text for text, _ in examples)
    assert list(rows[0]) == ["id", "text", "label", "source", "despam_label", *FIELDS[2:]]
    assert [(row["text"], row["label"]) for row in rows] == examples
    assert [row["despam_label"] for row in rows] == [verdict.label for verdict in verdicts]
    assert [float(row["score"]) for row in rows] == pytest.approx([v.score for v in verdicts])
    assert rows[-1]["source"] == "in.csv:601"
    assert summary["spam"] == sum(verdict.label == "spam" for verdict in verdicts)


def test_a_verdict_never_takes_a_columns_name(despam):
    record = {"text": "hi you", "Score": 7, "despam_score": 8, "100%s": 9}
    despam("check", write_records("in.jsonl", [record]), "-o", "out.jsonl")
    (row,) = rows_of("out.jsonl")
    assert list(row.items())[:4] == list(record.items())
    assert list(row)[4:] == [*FIELDS[:4], "despam_despam_score"]


def test_parquet_keeps_its_types_and_its_empty_rows(despam, monkeypatch):
    monkeypatch.setattr(batches, "MAX_MESSAGES", 700)
    columns = {
        "text": pa.array([None, "hi you"], pa.large_string()),
        "at": pa.array([None, 1_700_000_000_123_456_789], pa.timestamp("ns", "UTC")),
        "took": pa.array([None, 5], pa.duration("ns")),
        "price": pa.array([None, Decimal("1.50")], pa.decimal128(5, 2)),
        "tags": pa.array([None, [1, 2]], pa.list_(pa.int8())),
        "kind": pa.array([None, "b"]).dictionary_encode(),
        "blob": pa.array([None, b"\xff"]),
    }
    pq.write_table(pa.concat_tables([pa.table(columns)] * 1500), "in.parquet", row_group_size=1100)
    for suffix in SUFFIXES:
        despam("check", "in.parquet", "-o", f"out.{suffix}")
    kept, original = (
        pq.read_table("out.parquet", columns=list(columns)),
        pq.read_table("in.parquet"),
    )
    assert kept.combine_chunks().equals(original.combine_chunks())
    assert rows_of("out.jsonl")[1]["at"] == "2023-11-14 22:13:20.123456789Z"
    assert rows_of("out.csv")[1]["tags"] == "[1, 2]"


def test_no_rows_still_give_the_columns(despam):
    empty = pa.schema({"id": pa.int32(), "text": pa.string()}).empty_table()
    pq.write_table(empty, "in.parquet")
    despam("check", "in.parquet", "-o", "out.parquet")
    despam("check", "in.parquet", "-o", "out.csv")
    assert pq.read_table("out.parquet", columns=["id", "text"]).equals(empty)
    assert Path("out.csv").read_text() == ",".join(["id", "text", *FIELDS]) + "\n"


def test_no_text_becomes_a_formula(despam):
    risky, plain = ["=1+1", "+49 30", "-2+3", "@SUM(A1)", "\t=A1", " =A1"], ["-5", "a=b", ""]
    write_records("=in.jsonl", [{"text": text, "=name": -1.5} for text in risky + plain])
    despam("check", "=in.jsonl", "-o", "out.csv")
    rows = rows_of("out.csv")
    assert [row["text"] for row in rows] == ["'" + text for text in risky] + plain
    assert (rows[0]["'=name"], rows[0]["source"]) == ("-1.5", "'=in.jsonl:1")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.text('a ,;"\r\n\té'), min_size=1))
def test_a_csv_reader_gets_each_cell_back(despam, texts):
    write_records("in.jsonl", [{"text": text} for text in texts])
    despam("check", "in.jsonl", "-o", "out.csv")
    assert [row["text"] for row in rows_of("out.csv")] == texts


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.text() | st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.lists(st.fixed_dictionaries({"text": st.text(), "more": VALUES}), min_size=1))
def test_json_values_come_out_as_they_went_in(despam, records):
    despam("check", write_records("in.jsonl", records), "-o", "out.jsonl", "--encoding", "utf-8")
    assert [{name: row[name] for name in records[0]} for row in rows_of("out.jsonl")] == records


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_mails_texts_rules_and_clues(despam, spam_filter, suffix):
    spam_filter.block("ann@example.org")
    Path("a.eml").write_bytes(MAIL)
    despam("check", "a.eml", "--text", "win cash \udcff", "--explain", "-o", f"out.{suffix}")
    mail, text = rows_of(f"out.{suffix}")
    assert (mail["text"], mail["rule"]) == ("Lunch", spam_filter.check(MAIL).rule)
    assert text["text"].startswith("win cash ")
    assert not text.get("rule")
    assert "cash" in str(text["spam_clues"])


def test_printed_json_is_the_verdicts_own(despam, spam_filter):
    spam_filter.block("ann@example.org")
    text = "win\x1b\x7f\u202e"
    lines = despam("check", "-", "--text", text, "--json", stdin=MAIL).stdout.splitlines()
    assert all(map(str.isprintable, lines))
    assert list(map(json.loads, lines)) == [
        {"source": "-", **spam_filter.check(MAIL).as_dict()},
        {"source": text, **spam_filter.check(text).as_dict()},
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_later_table_may_lack_columns_but_loses_none(despam, suffix):
    wide = write_records("wide.jsonl", [{"id": "7", "text": "hi you"}])
    narrow = write_records("narrow.jsonl", [{"text": "bye now"}])
    out = f"out.{suffix}"
    despam("check", wide, narrow, "-o", out)
    assert [(r.get("id") or None, r["text"]) for r in rows_of(out)] == [
        ("7", "hi you"),
        (None, "bye now"),
    ]
    if suffix == "jsonl":
        despam("check", narrow, wide, "-o", out)
        assert rows_of(out)[1]["id"] == "7"
    else:
        assert "column 'id'" in despam("check", narrow, wide, "-o", out, code=2).stderr


def test_a_value_is_not_changed_to_fit_a_type(despam):
    pq.write_table(pa.table({"id": [1], "text": ["hi you"]}), "a.parquet")
    other = write_records("b.jsonl", [{"id": "007", "text": "bye now"}])
    assert "int64" in despam("check", "a.parquet", other, "-o", "out.parquet", code=2).stderr


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_run_leaves_the_earlier_output(despam, monkeypatch, suffix):
    monkeypatch.setattr(batches, "MAX_MESSAGES", 37)
    Path("in.jsonl").write_text('{"text": "hi you"}\n' * 300 + "{broken\n")
    out = Path(f"out.{suffix}")
    out.write_text("earlier")
    before = set(Path().iterdir())
    assert "in.jsonl:301" in despam("check", "in.jsonl", "-o", out, code=2).stderr
    assert (set(Path().iterdir()), out.read_text()) == (before, "earlier")


def test_an_input_is_never_replaced(despam, table):
    content = Path(table).read_bytes()
    Path("links").mkdir()
    Path("links/a.csv").symlink_to(Path(table).resolve())
    for given_path, output in [
        (table, table),
        (".", table),
        (table, "links/a.csv"),
        ("links", table),
    ]:
        assert "is read by" in despam("check", given_path, "-o", output, code=2).stderr
    with Path(table).open() as stdin:
        command = [sys.executable, "-m", "despam", "check", "-o", table]
        assert b"is read by" in subprocess.run(command, stdin=stdin, capture_output=True).stderr
    assert Path(table).read_bytes() == content


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["-o", "out.xlsx"], ".csv, .jsonl or .parquet"),
        (["-o", "out/"], "is no Parquet file"),
        (["-o", "missing/out.csv"], "folder is missing"),
        (["--cluster", ""], "needs an address"),
        (["--cluster", "tcp://127.0.0.1:1", "--jobs", "2"], "cannot go with"),
    ],
)
def test_bad_options_name_the_remedy(despam, table, arguments, error):
    assert error in despam("check", table, *arguments, code=2).stderr


def test_a_data_set_keeps_its_files_and_partitions(despam, write_data_set, spam_filter):
    texts = write_data_set(parts=3, rows=50)
    Path("set/day=1").rename("set/label=1")
    despam("check", "set", "-o", "out/")
    names = ["day=0/0.parquet", "day=0/2.parquet", "label=1/1.parquet"]
    assert sorted(map(str, Path("out").glob("*/*"))) == [f"out/{name}" for name in names]
    part = pq.ParquetFile("out/label=1/1.parquet").read().to_pydict()
    assert part["id"] == list(range(50, 100))
    assert part["despam_label"] == [v.label for v in spam_filter.check_many(texts[50:100])]
    assert "is there already" in despam("check", "set", "-o", "out/", code=2).stderr
    assert "would become part" in despam("check", "set", "-o", "set/out/", code=2).stderr


def test_a_damaged_part_leaves_no_data_set(despam, write_data_set):
    write_data_set(parts=3, rows=50)
    Path("set/day=1/1.parquet").write_bytes(b"PAR1\x15 cut short")
    assert "1.parquet is damaged" in despam("check", "set", "-o", "out/", code=2).stderr
    assert not list(Path().glob("*out*"))


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "gb18030", "xlsx"])
def test_a_spreadsheet_comes_back_as_excel_can_read_it(despam, saved_as):
    rows = [["内容"], *[["恭喜您获得一等奖，请点击链接领取您的奖品"]] * 3]
    if saved_as == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path := "in.xlsx")
    else:
        Path(path := "in.csv").write_text("".join(f"{cell}\n" for [cell] in rows), saved_as)
    despam("check", path, "-o", "out.csv")
    mark = "" if saved_as == "utf-8" else "\ufeff"
    assert Path("out.csv").read_text("utf-8").startswith(f"{mark}内容,source")
