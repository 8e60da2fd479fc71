"""How time grows with the input, for each file format and each model. It needs every extra.

The texts are the personal SMS of the NUS corpus, on which nothing of the speed was tuned.
"""

import csv
import json
import mailbox
import subprocess
import sys
import time
import zipfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow.parquet

from benchmarks import corpora
from despam import SpamFilter
from despam.models.file import save_model
from despam.models.registry import MODEL_NAMES
from despam.sklearn import SpamClassifier

SIZES = (1, 5000, 50_000)
HEADING = " | ".join(f"{size:,}" for size in SIZES)


def seconds(run) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def command(*arguments) -> float:
    words = [sys.executable, "-m", "despam", *map(str, arguments)]
    return seconds(partial(subprocess.run, words, capture_output=True, check=True))


def write(path: Path, texts: list[str]) -> None:
    rows = [("label", "text"), *(("ham", text) for text in texts)]
    lines = {
        ".txt": texts,
        ".tsv": map("\t".join, rows),
        ".jsonl": (json.dumps({"label": "ham", "text": text}) for text in texts),
        ".fasttext": (f"__label__ham {text}" for text in texts),
    }
    if path.suffix in lines:
        path.write_text("\n".join(lines[path.suffix]), "utf-8")
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path.with_suffix(".csv"), "ham.csv")
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(
            pyarrow.table({"label": ["ham"] * len(texts), "text": texts}), path
        )
    else:
        box = mailbox.mbox(path)
        for text in texts:
            box.add(f"From: ann@example.org\nSubject: Hello\n\n{text}\n".encode())
        box.close()


def print_row(name: str, *groups: list[float]) -> None:
    print(
        f"| {name} | {' | '.join(f'{each:.3f}' for group in groups for each in group)} |",
        flush=True,
    )


def formats(scratch: Path, texts: list[str]) -> None:
    print(f"| Seconds | `check`: {HEADING} | `learn`: {HEADING} |\n{'|---' * 7}|")
    for suffix in ("txt", "csv", "tsv", "jsonl", "fasttext", "xlsx", "parquet", "zip", "mbox"):
        paths = [scratch / f"ham-{size}.{suffix}" for size in SIZES]
        for size, path in zip(SIZES, paths, strict=True):
            write(path, texts[:size])
        print_row(
            suffix,
            [command("check", "--store", ":memory:", "--jobs", 1, path) for path in paths],
            [command("learn", "--store", f"{path}.db", path) for path in paths],
        )


def models(scratch: Path, texts: list[str], training: corpora.Labelled) -> None:
    print(f"\n| Seconds | `check`: {HEADING} | library: {HEADING} | scikit-learn: {HEADING} |")
    print("|---" * 10 + "|")
    for name in MODEL_NAMES:
        classifier, path = SpamClassifier(name).fit(*zip(*training, strict=True)), scratch / name
        save_model(classifier.model_, path)
        files = [scratch / f"ham-{size}.txt" for size in SIZES]
        calls = SpamFilter(model=path).check_many, classifier.predict_proba
        print_row(
            f"`{name}`",
            [command("check", "--model", path, "--jobs", 1, file) for file in files],
            *([seconds(partial(call, texts[:size])) for size in SIZES] for call in calls),
        )


def main(data: Path) -> None:
    found = (" ".join(text.split()) for text, _ in corpora.personal_sms(data, "en"))
    texts = list(islice(cycle(filter(str.isprintable, found)), max(SIZES)))
    with TemporaryDirectory() as scratch:
        formats(Path(scratch), texts)
        models(Path(scratch), texts, corpora.texts(data, "uci-sms"))


if __name__ == "__main__":
    main(corpora.parser(__doc__).parse_args().data)
