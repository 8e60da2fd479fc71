import csv
import io
import json
import re
import sys

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from despam.corpus import Table, read_corpus, read_messages
from despam.errors import CorpusError, DespamError

PAIRS = [("See you at six, ok?", "ham"), ("WIN a prize now", "spam")]


def pairs(*paths, **options):
    return [tuple(example) for example in read_corpus(*paths, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'label,text\nham,"{0}"\nspam,{1}\n'),
        ("a.csv", "label,text\nham,{0}\nspam,{1}"),
        ("a.csv", "text,spam\r\n{0},0\r\n{1},1.0\r\n"),
        ("a.csv", "\ufeffText;LABEL\r{0}; Not Spam \r{1};Junk\r"),
        ("a.csv", "sep=;\nlabel;text\nham;{0}\nspam;{1}\n"),
        ("a.csv", 'label, text\nham, "{0}"\nspam, {1}\n'),
        ("a.csv", "Messages,\nMade on,Monday\n,\nlabel,text\nham,{0}\n,\n\nspam,{1}\n"),
        ("a.csv", "label,text\nham,{0}\nlabel,text\nspam,{1}\n"),
        ("a.csv", 'verdict,words\nham,"{0}"\nspam,{1}\n'),
        ("a.csv", 'nr,sort,words\n7,ham,"{0}"\n8,spam,{1}\n'),
        ("a.csv", ',0,1\n0,ham,"{0}"\n1,spam,{1}\n'),
        ("a.csv", ',label,text,label_num\n7,ham,"{0}",0\n8,spam,{1},1\n'),
        ("a.csv", 'No.,sort,words\n1,ham,"{0}"\n2,spam,{1}\n'),
        ("a.csv", '내용,스팸\n"{0}",FALSE\n{1},TRUE\n'),
        ("a.csv", '收到的话,垃圾短信\n"{0}",0\n{1},1\n'),
        ("a.csv", 'X,y\n"{0}",0\n{1},1\n'),
        ("a.csv", 'text,spam\n"{0}",N\n{1},y\n'),
        ("a.csv", 'Messages,,\nid,sort,words\n7,ham,"{0}"\n8,spam,{1}\n'),
        ("a.csv", 'By,Ann,,\nid,day,sort,words\n7,1,ham,"{0}"\n8,2,spam,{1}\n'),
        ("a.csv", "ham,{0}\nspam,{1}\n"),
        ("spam.csv", "v1,v2,,,\nham,{0},,\nspam,{1},,,\n"),
        ("spam.txt", "OK|{0}\nscam|{1}\n"),
        ("a.tsv", "Export of May\n\nｈａｍ\t{0}\nSpam.\t{1}\n"),
        ("collection", "0\t{0}\n1\t{1}\n"),
        ("a.txt", "text\tlabel\n{0}\tfalse\n{1}\tTRUE\n"),
        ("a.train", "__label__ham {0}\n\n__label__spam {1}\n"),
        ("a.jsonl", '{{"text": "{0}", "label": 0}}\n\n{{"label": true, "text": "{1}"}}\n'),
        ("a.json", '[\n{{"text": "{0}", "label": 0}},\n{{"text": "{1}", "label": 1}}\n]'),
    ],
)
def test_every_spelling_of_a_table_reads_alike(write, name, content):
    assert pairs(write(name, content.format(PAIRS[0][0], PAIRS[1][0]))) == PAIRS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-16", "Grüße aus Köln"),
        ("cp1252", "Votre colis est arrêté à la douane; réglez 2 € dès aujourd’hui"),
        ("cp1252", "FREE entry to win £1000! Text WIN to 12345"),
        ("cp1250", "Łukasz, twoja przesyłka czeka na dopłatę"),
        ("gb18030", "恭喜您获得一等奖，请点击链接领取您的奖品，名额有限，先到先得"),
        ("cp949", "고객님의 계정이 정지되었습니다 아래 링크에서 본인 확인을 해 주세요"),
    ],
)
def test_encodings(write, encoding, text):
    path = write("a.csv", f"label,text\nspam,{text}\n".encode(encoding))
    assert pairs(path) == pairs(path, encoding=encoding) == [(text, "spam")]


def test_a_guessed_encoding_is_told_with_the_option_that_changes_it(write):
    path = write("a.csv", b"label,text\nspam,Win \xa31000 now\n")  # £ in cp1252, Ł in cp1250.
    corpus = read_corpus(path)
    [example] = corpus
    guess = re.fullmatch(r"a\.csv: read as (\S+) \(--encoding changes that\)", corpus.notes()[0])
    assert example.message == b"Win \xa31000 now".decode(guess[1])
    assert pairs(path, encoding="cp1252") == [("Win £1000 now", "spam")]


def test_a_wrong_encoding_names_the_line_and_the_option(write):
    with pytest.raises(CorpusError, match=r"a\.csv:3: .*--encoding"):
        pairs(write("a.csv", b"label,text\nham,hi\nspam,\xa35\n"), encoding="utf-8")


@pytest.mark.parametrize("delimiter", "\t,|")
def test_stray_quotes_are_text(write, delimiter):
    texts = ['"Open', "plain", 'shut"', '"Hi" she said', '"never shut', "last"]
    path = write("a.txt", "".join(f"ham{delimiter}{text}\n" for text in texts))
    assert [text for text, _ in pairs(path)] == texts


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab ,;|\t"\né', min_size=1), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_writes_is_read_back(write, texts, delimiter):
    file = io.StringIO()
    rows = [("label", "text"), *(("ham", text) for text in texts)]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    found = read_messages(write("a.csv", file.getvalue()), encoding="utf-8")
    assert list(map(tuple, found)) == [(text.strip(), "ham") for text in texts]


def test_a_long_cell_is_whole(write):
    text = "long line\n" * 50_000 + "end"
    examples = list(read_corpus(write("a.csv", f'label,text\nham,"{text}"\nspam,next\n')))
    assert [(e.message, e.source) for e in examples] == [(text, "a.csv:2"), ("next", "a.csv:50003")]


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("label,text\n0,hi you\n2,sale\n", r"spam\.csv:3: unknown label '2'; add --spam-label '2'"),
        ("label,text\nham,hi you\n,sale\n", r"spam\.csv:3: the label is missing"),
        ("promo,Big sale today\nham,hi you\nspam,win it\n", r"spam\.csv:1: unknown label 'promo'"),
        ("promo,Big sale\nham,hi you\nspam,win it\n", r"csv:1: unknown label 'promo'.* header"),
        ("Sale,promo\nhi you,ham\nwin it,spam\n", r"spam\.csv:1: unknown label 'promo'"),
        ("text,is_ham\nhi you,1\nwin it,0\n", "'is_ham'.*--label-column"),
        ("text,sort\nhi you,good\nwin it,bad\nbye now,good\n", "'sort'.*--label-column"),
        ("text,label,class\nhi you,0,1\nwin it,1,1\n", "'label', 'class'.*--label-column"),
        ("id,label\n7,ham\n8,spam\n", "'id'.*--text-column"),
        ("label,en,fr\nham,hi you,salut toi\n", "'en', 'fr'.*--text-column"),
    ],
)
def test_doubt_is_an_error_that_names_the_option(write, content, error):
    with pytest.raises(CorpusError, match=error):
        pairs(write("spam.csv", content))


def test_options_settle_columns_and_labels(write):
    path = write("a.csv", "sort,en,fr\n1,hi you,salut toi\n0,win it,gagne tout\n")
    options = {"text_column": "FR", "label_column": "1", "spam_labels": ["0"]}
    assert pairs(path, ham_labels=["1"], **options) == [
        ("salut toi", "ham"),
        ("gagne tout", "spam"),
    ]
    with pytest.raises(CorpusError, match="unknown label '1'"):
        pairs(path, **options)
    with pytest.raises(CorpusError, match="unknown label 'Y'"):
        pairs(write("b.csv", "label,text\nN,win it\nY,hi you\n"), spam_labels=["N"])


@pytest.mark.parametrize("name", ["is_ham", "Not spam", "是否正常", "정상 여부"])
def test_a_column_that_marks_ham_is_never_read_reversed(write, name):
    path = write("a.csv", f"text,{name}\nwin it,0\nhi you,1\n")
    with pytest.raises(CorpusError, match="'1' may mean ham"):
        pairs(path, label_column=name)
    options = {"label_column": name, "spam_labels": ["0"], "ham_labels": ["1"]}
    assert pairs(path, **options) == [("win it", "spam"), ("hi you", "ham")]


@pytest.mark.parametrize(
    "rows",
    [
        [("sms", "win it all now", "spam"), ("sms", "see you at six", "ham")],
        [("短信", "恭喜您获得一等奖"), ("短信", "今晚六点一起吃饭")],
        [("张三", "今晚六点一起吃饭吧"), ("李四", "恭喜您获得本月一等奖，请点击领取")],
    ],
)
def test_a_first_message_is_not_taken_for_a_header(write, rows):
    path = write("a.csv", "\n".join(map(",".join, rows)))
    assert [example.message for example in read_messages(path)] == [row[1] for row in rows]


def test_messages_need_no_labels(write):
    corpus = read_messages(write("a.csv", "label,text\n2,hi you\n,\nspam,\n"))
    assert list(map(tuple, corpus)) == [("hi you", None), ("", "spam")]
    assert "a.csv:4: no text in the row" in corpus.notes()


def test_a_first_row_that_may_be_a_message_is_one_unless_an_option_names_it(write):
    path = write("a.csv", "promo,Sale\nham,hi you\nspam,win it\n")
    below = [("hi you", "ham"), ("win it", "spam")]
    assert [tuple(example) for example in read_messages(path)] == [("Sale", None), *below]
    assert pairs(path, spam_labels=["promo"]) == [("Sale", "spam"), *below]
    assert pairs(path, label_column="promo") == below


def test_learning_skips_and_reports_a_row_with_no_text(write):
    corpus = read_corpus(write("a.csv", "label,text\nspam, \nham,hi you\nham,\n"))
    assert list(map(tuple, corpus)) == [("hi you", "ham")]
    assert "a.csv:2 and 1 more: skipped rows with no text" in corpus.notes()


def test_an_empty_json_record_is_a_message(write):
    path = write("a.jsonl", '{"text": ""}\n\n{"text": "hi you"}\n{"text": null}\n')
    assert [example.message for example in read_messages(path)] == ["", "hi you", ""]


def test_rows_tables_and_notes(write):
    corpus = read_corpus(write("a.csv", "subject,text,class\nHi,you two,0\n,win it,1\n"))
    for _ in range(2):
        examples = list(corpus)
    assert [example.message for example in examples] == ["Hi\nyou two", "win it"]
    assert examples[0].row == {"subject": "Hi", "text": "you two", "class": "0"}
    missing = {"subject": 1, "text": 0, "class": 0}
    assert corpus.tables == [Table("a.csv", list(missing), 2, missing)]
    assert corpus.notes() == [
        "a.csv: text from column 'text' with 'subject', label from 'class'",
        "a.csv: label '0' is ham",
        "a.csv: label '1' is spam",
    ]


def test_a_late_json_key_is_kept(write):
    records = [{"text": "hi you"}] * 150 + [{"text": "bye", "id": 7}]
    *_, last = read_messages(write("a.jsonl", "\n".join(map(json.dumps, records))))
    assert last.row == records[-1]


def test_sheets(write):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("May")
    sheet["B3"], sheet["C3"] = "label", "text"
    for text, label in [*PAIRS, (80085, "spam")]:
        sheet.append([None, int(label == "spam"), text])
    book.save("a.xlsx")
    assert pairs("a.xlsx") == [*PAIRS, ("80085", "spam")]
    assert next(iter(read_corpus("a.xlsx"))).source == "a.xlsx:4"
    book.copy_worksheet(sheet)
    book.save("a.xlsx")
    with pytest.raises(CorpusError, match="--sheet"):
        pairs("a.xlsx")
    assert pairs("a.xlsx", sheet="may")[:2] == PAIRS


def test_parquet(write, monkeypatch):
    import pyarrow.parquet

    texts, labels = zip(*PAIRS * 1000, strict=True)
    pyarrow.parquet.write_table(pyarrow.table({"label": labels, "text": texts}), "a.parquet")
    assert pairs("a.parquet") == PAIRS * 1000
    with pytest.raises(CorpusError, match="damaged"):
        pairs(write("b.parquet", b"PAR1\x15 cut short"))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(DespamError, match=r"\[parquet\]"):
        pairs("a.parquet")
