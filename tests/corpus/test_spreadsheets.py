"""Tables as offices keep them in Excel. The messages are model-written."""

import csv
import unicodedata

import openpyxl
import pytest

from despam.corpus import read_corpus
from despam.errors import CorpusError

CHINESE = ("恭喜您获得一等奖，请点击链接领取您的奖品", "今晚六点在老地方一起吃饭，别迟到")
TRADITIONAL = ("恭喜您獲得一等獎，請點擊連結領取您的獎品", "今晚六點在老地方一起吃飯，別遲到")
KOREAN = (
    "고객님의 계정이 정지되었습니다 링크를 확인하세요",
    "오늘 저녁 여섯 시에 같이 밥 먹을까요",
)


def pairs(path, **options):
    return [tuple(example) for example in read_corpus(path, **options)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    ("encoding", "texts", "title", "header", "labels"),
    [
        ("gb18030", CHINESE, "五月样本", "序号,短信内容,类别,备注", "垃圾短信,正常短信"),
        ("gb18030", CHINESE, "短信", "序号,短信原文,是否垃圾短信,备注", "是,否"),
        ("gb18030", CHINESE, "短信", "编号,收到的话,标注结果,备注", "诈骗,非诈骗"),
        ("cp950", TRADITIONAL, "簡訊樣本", "編號,簡訊內容,類別,備註", "垃圾簡訊,正常"),
        ("cp949", KOREAN, "수집 현황", "번호,문자내용,구분,비고", "스팸문자,정상"),
        ("cp949", KOREAN, "문자", "번호,메시지 내용,스팸 여부,비고", "Y,N"),
        ("cp949", KOREAN, "문자", "No.,내용,결과,비고", "스미싱,일반"),
    ],
)
def test_a_title_other_columns_and_local_words(tmp_path, encoding, texts, title, header, labels):
    spam, ham = labels.split(",")
    rows = [
        [title, "", "", ""],
        ["", "", "", ""],
        header.split(","),
        [7, texts[0], spam, labels],
        ["", "", "", ""],
        [8, texts[1], ham, ""],
    ]
    book = workbook(Sheet1=rows, Sheet2=[])
    book["Sheet1"].merge_cells("A1:D1")
    book.save(tmp_path / "a.xlsx")
    with (tmp_path / "a.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)
    expected = [(texts[0], "spam"), (texts[1], "ham")]
    assert pairs(tmp_path / "a.xlsx") == pairs(tmp_path / "a.csv") == expected


def test_a_merged_cell_is_in_each_of_its_rows(tmp_path):
    rows = [
        [None, "text", "Review", None, "comment"],
        [None, None, "label", "by"],
        [None, "win it", "spam"],
        [None, "win more"],
        [],
        [None, "hi you", "ham"],
        [None, "no label"],
    ]
    book = workbook(May=rows)
    for cells in ("B1:B2", "C1:D1", "E1:E2", "C3:C5"):
        book["May"].merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    examples = iter(read_corpus(tmp_path / "a.xlsx"))
    found = [tuple(next(examples)) for _ in range(3)]
    assert found == [("win it", "spam"), ("win more", "spam"), ("hi you", "ham")]
    with pytest.raises(CorpusError, match=r"a\.xlsx:7: the label is missing"):
        next(examples)


def test_sheets_that_are_named_for_the_labels_are_all_read(tmp_path):
    path = tmp_path / "a.xlsx"
    sheets = {
        "说明": [["五月样本"]],
        "垃圾短信": [["内容"], CHINESE[:1]],
        "正常短信": [CHINESE[1:]],
    }
    workbook(**sheets).save(path)
    assert [(*example, example.source) for example in read_corpus(path)] == [
        (CHINESE[0], "spam", f"{path}/垃圾短信:2"),
        (CHINESE[1], "ham", f"{path}/正常短信:1"),
    ]
    with pytest.raises(CorpusError, match="--sheet"):
        list(read_corpus(spam=path))


def test_the_text_is_the_column_with_nearly_all_the_text(tmp_path):
    rows = [["label", "who", "said"], ["spam", "王经理", CHINESE[0]], ["ham", "小李", CHINESE[1]]]
    workbook(May=rows).save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == [(CHINESE[0], "spam"), (CHINESE[1], "ham")]


def test_names_as_macos_writes_them(write):
    folder, header = (unicodedata.normalize("NFD", name) for name in ("스팸 문자", "내용"))
    write(f"a/{folder}/1.csv", f"{header}\n{KOREAN[0]}\n")
    assert pairs("a") == [(KOREAN[0], "spam")]
