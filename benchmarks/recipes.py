"""Measures the classic models against their targets, with `online` on the same splits.

    python -m benchmarks.recipes                    everything
    python -m benchmarks.recipes svm languages      some parts
    python -m benchmarks.recipes --model online     only the rows of `online`

Each figure comes from running the command that is printed above it.
"""

import json
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks import corpora
from despam.corpus import read_corpus
from despam.evaluation.dataset import Dataset
from despam.evaluation.measures import measure
from despam.evaluation.plans import Keep, plan_hold_out
from despam.message import parse
from despam.models.file import load_model
from despam.models.registry import MODEL_NAMES

MEASURES = ("accuracy", "precision", "recall", "f1")
MAIL = "spamassassin-20021010"
GRUS = f"{MAIL} --keep-duplicates --test-size 0.25 --repeats 20"
VECTORS = "spamTrain.mat --vocabulary vocab.txt"
SAMPLES = ("emailSample1.txt", "emailSample2.txt", "spamSample1.txt", "spamSample2.txt")
SMS_SAMPLES = (
    "Congratulations! You've won a $1000 gift card. Click here to claim now!",
    "FREE entry to win £1000! Text WIN to 12345",
    "URGENT! Your account will be suspended. Click link to verify",
    "Hey, are we still meeting for lunch tomorrow?",
    "Can you pick up some milk on your way home?",
    "Thanks for the meeting today. Let's catch up next week.",
)


class Bench(NamedTuple):
    data: Path
    scratch: Path
    models: tuple[str, ...]

    def evaluate(self, folder, arguments, models, options=""):
        """Print a table. `options` are the settings of `models`, which `online` does not have."""
        chosen = [name for name in dict.fromkeys([*models, "online"]) if name in self.models]
        if not chosen:
            return
        command = ["evaluate", *arguments.split(), *(f"--model={name}" for name in chosen)]
        command += options.split() if chosen != ["online"] else []
        print(f"\n`despam {' '.join(command).replace('=', ' ')}`\n")
        print("| Model | Accuracy | Precision | Recall | F1 |\n|---|---|---|---|---|")
        for record in despam(folder, *command):
            print_row(record["model"], record)

    def check(self, folder, arguments, model, samples):
        """Train a model file, and print its verdict on each sample: a text, or a mail's path."""
        raw = [each.read_bytes() if isinstance(each, Path) else each for each in samples]
        for name in (name for name in (model, "online") if name in self.models):
            path = self.scratch / f"{name}.model"
            despam(folder, "train", *arguments.split(), "--model", name, "-o", path)
            probabilities = expit(load_model(path).score(list(map(parse, raw))))
            print(f"\n| Sample | P(spam) by {name} |\n|---|---|")
            for sample, probability in zip(samples, probabilities, strict=True):
                print(f"| {getattr(sample, 'name', sample)} | {probability:.2%} |")


def despam(folder, *arguments):
    command = [sys.executable, "-m", "despam", *arguments, "--json"]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode:
        sys.exit(run.stderr)
    return list(map(json.loads, run.stdout.splitlines()))


def print_row(name, record):
    if spread := record.get("over_splits"):
        cells = [f"{100 * spread[key]['mean']:.1f} ± {spread[key]['sd']:.1%}" for key in MEASURES]
    else:
        cells = [f"{record[key]:.1%}" for key in MEASURES]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def bayes(bench):
    with tarfile.open(bench.data / f"mail/{MAIL}.tar.xz") as archive:
        archive.extractall(bench.scratch, filter="data")
    bench.evaluate(bench.scratch, GRUS, ["bayes"], "--subject-only")
    if "bayes" in bench.models:  # `online` has the same splits in all three, so it runs once.
        alone = bench._replace(models=("bayes",))
        for options in ("", "--min-count 3 --pseudocount 0.03"):
            alone.evaluate(bench.scratch, GRUS, ["bayes"], options)


def svm(bench):
    folder = bench.data / "vectors/ex6"
    for duplicates in ("--keep-duplicates", ""):
        bench.evaluate(folder, f"{VECTORS} --test spamTest.mat {duplicates}", ["svm"])
    bench.check(folder, VECTORS, "svm", [folder / name for name in SAMPLES])


def networks(bench):
    folder = bench.data / "text/uci-sms"
    bench.evaluate(folder, "spam.csv --repeats 5", ["dense", "rnn", "lstm"])
    bench.check(folder, "spam.csv", "dense", SMS_SAMPLES)


def cnn(bench):
    folder = bench.data / "text/zh-sms"
    for keep, flag in ((Keep.NONE, ""), (Keep.ALL, "--keep-duplicates")):
        bench.evaluate(folder, f"train.txt --test-size 0.1 {flag}", ["cnn"])
        if "cnn" in bench.models:
            character_svms(
                plan_hold_out(Dataset.of(read_corpus(folder / "train.txt")), keep, 0.1, 0)
            )
    if "cnn" in bench.models:
        alone = bench._replace(models=("cnn",))
        alone.evaluate(folder, "train.txt --test-size 0.1", ["cnn"], "--chinese-only")


def character_svms(plan):
    training, test = map(plan.dataset.take, plan.splits[0])
    for longest in (1, 2, 3):
        peer = make_pipeline(
            TfidfVectorizer(analyzer="char", ngram_range=(1, longest)), LinearSVC()
        )
        scores = peer.fit(training.texts, training.is_spam).decision_function(test.texts)
        print_row(f"TF-IDF of characters, n-grams up to {longest}", measure(scores, test.is_spam))


def languages(bench):
    for corpus in ("ko-messages/KOR_phishing_data_raw.zip", "zh-sms/train.txt", "th-sms"):
        bench.evaluate(bench.data / "text", corpus, MODEL_NAMES[1:])


PARTS = {part.__name__: part for part in (bayes, svm, networks, cnn, languages)}


def main():
    parser = corpora.parser(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--model", action="append", choices=MODEL_NAMES, help="default: all")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    with TemporaryDirectory() as scratch:
        bench = Bench(
            arguments.data.resolve(), Path(scratch), tuple(arguments.model or MODEL_NAMES)
        )
        for name in arguments.parts or PARTS:
            print(f"\n## {name}")
            PARTS[name](bench)


if __name__ == "__main__":
    main()
