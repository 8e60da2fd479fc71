import csv
import random

import pytest

from despam import SpamFilter
from despam.bulk import batches, workers

WORDS = {
    "spam": ["win", "prize", "claim", "cash", "free", "urgent", "txt", "£500", "中奖"],
    "ham": ["see", "you", "lunch", "mum", "home", "later", "thanks", "café", "晚饭"],
}


@pytest.fixture
def examples():
    generator = random.Random(0)
    labels = generator.choices(list(WORDS), k=600)
    return [(" ".join(generator.choices(WORDS[label], k=8)), label) for label in labels]


@pytest.fixture(autouse=True)
def spam_filter(store_path, examples, tmp_path, monkeypatch):
    """The commands' own filter. It has lessons, so a worker that lacks them gives other scores."""
    monkeypatch.chdir(tmp_path)
    with SpamFilter() as taught:
        taught.learn_many(examples[:60])
        yield taught


@pytest.fixture
def table(examples, tmp_path):
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(number, *example) for number, example in enumerate(examples)]
        csv.writer(file).writerows([("id", "text", "label"), *rows])
    return "in.csv"


@pytest.fixture
def everything_is_big(monkeypatch):
    monkeypatch.setattr(workers, "ALONE_SECONDS", 0)
    monkeypatch.setattr(batches, "MAX_MESSAGES", 37)


@pytest.fixture
def write_data_set(examples, tmp_path):
    import pyarrow.parquet

    def write(parts, rows):
        texts = [examples[number % len(examples)][0] for number in range(parts * rows)]
        whole = pyarrow.table({"id": range(len(texts)), "text": texts})
        for part in range(parts):
            folder = tmp_path / "set" / f"day={part % 2}"
            folder.mkdir(parents=True, exist_ok=True)
            pyarrow.parquet.write_table(whole.slice(part * rows, rows), folder / f"{part}.parquet")
        (tmp_path / "set" / "_SUCCESS").touch()
        return texts

    return write
