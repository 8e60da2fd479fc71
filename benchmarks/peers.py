"""The filters that despam is measured beside."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.corpora import Labelled


def bogofilter_stream(stream: Labelled) -> np.ndarray:
    """Each mail's score before it is learned, with all the digits that bogofilter can give."""
    scores = []
    with TemporaryDirectory() as folder:
        for mail, is_spam in stream:
            command = ["bogofilter", "-C", "-d", folder]
            scored = subprocess.run([*command, "-TT"], input=mail, capture_output=True)
            scores.append(float(scored.stdout or 0.5))  # Before its first mail it has no score.
            subprocess.run([*command, "-s" if is_spam else "-n"], input=mail, check=True)
    return np.array(scores)


def bogofilter_bulk(folder: Path, paths: list[Path], option: str) -> None:
    names = "".join(f"{path}\n" for path in paths).encode()
    command = ["bogofilter", "-C", "-d", folder, "-b", option]
    finished = subprocess.run(command, input=names, stdout=subprocess.PIPE)
    if finished.returncode > 2:  # The lower codes are verdicts.
        finished.check_returncode()


def train_fasttext(examples: Labelled):
    with TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        lines = (f"__label__{int(is_spam)} {one_line(text)}\n" for text, is_spam in examples)
        path.write_text("".join(lines), "utf-8")
        # With fewer than 11 threads, fastText leaves part of its matrix uninitialised.
        epochs = min(50, max(5, 150_000 // len(examples)))
        return fasttext.train_supervised(
            str(path), minn=2, maxn=5, epoch=epochs, lr=0.5, thread=12, verbose=0
        )


def one_line(text: str) -> str:
    return " ".join(text.lower().split())


def fasttext_says_spam(training: Labelled, texts: list[str]) -> np.ndarray:
    labels, _ = train_fasttext(training).predict(list(map(one_line, texts)))
    return np.array([found == ["__label__1"] for found in labels])


def tfidf_says_spam(training: Labelled, texts: list[str]) -> np.ndarray:
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 5)), LinearSVC())
    return pipeline.fit(*zip(*training, strict=True)).predict(texts)
