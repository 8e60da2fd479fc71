import csv
import json
import random
import string
from pathlib import Path

import pytest


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples" / "messages.csv"


@pytest.fixture
def write_corpus(tmp_path):
    def write(rows, name="corpus.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("label", "text"), *rows])
        return tmp_path / name

    return write


@pytest.fixture
def noise():
    """Makes texts of random words, which say nothing of a label and are no duplicates."""
    rng = random.Random(0)
    return lambda: " ".join("".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(12))


@pytest.fixture
def records(despam):
    """Run a command with --json, and give the objects that it prints."""

    def run(*arguments):
        return list(map(json.loads, despam(*arguments, "--json").stdout.splitlines()))

    return run
