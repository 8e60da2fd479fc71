"""Times each network against the same recipe in Keras, on the same cores.

    python -m benchmarks.training_time --keras-python /path/to/venv/bin/python

Both train on the same words, validation rows, layers and number of epochs, each in a new process,
one after the other. Imports are not timed. despam's time includes splitting the texts and
training word2vec, while Keras is handed the results. Keras runs twice: with its defaults, and
with several steps a call. The share is of the faster of the two.
"""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks import corpora
from despam.corpus import read_corpus
from despam.evaluation.dataset import Dataset
from despam.evaluation.splits import hold_out
from despam.models.neural.model import validation_rows
from despam.models.registry import create_model

SMS = "text/uci-sms/spam.csv"
RECIPES = {  # Early stopping would end the two runs of `dense` at different epochs.
    "dense": (SMS, {"patience": 0, "epochs": 12}),
    "rnn": (SMS, {}),
    "lstm": (SMS, {}),
    "cnn": ("text/zh-sms/train.txt", {}),
}


def timed_fit(model, training):
    import_module("despam.models.neural.training")
    start = perf_counter()
    model.fit(training.messages, training.is_spam)
    return model, {"seconds": perf_counter() - start, "accuracy": model.history[-1]["val_accuracy"]}


def run_despam(model, training):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(timed_fit, model, training).result()


def write_keras_input(path, model, training):
    documents = [model._words(message) for message in training.messages]
    words, lengths = model._sequences(documents).padded(np.arange(len(documents)))
    # Padding goes first, as Keras pads by default, so that a recurrent layer needs no mask.
    rolled = [np.roll(row, -length) for row, length in zip(words, lengths, strict=True)]
    np.savez(
        path,
        words=np.array(rolled, np.int32),
        labels=training.is_spam.astype(np.int32),
        held_out=validation_rows(documents, training.is_spam, model.settings),
        vectors=model.state().tensors["embedding.weight"],
    )


def run_keras(python, model, path, variant):
    script = Path(__file__).with_name("keras_networks.py")
    command = [python, script, model.name, json.dumps(asdict(model.settings)), path, variant]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"Keras failed on {model.name}:\n{run.stderr[-2000:]}")
    return json.loads(run.stdout.splitlines()[-1])


def compare(name, arguments, scratch):
    """The median run of despam, of Keras, and of Keras tuned."""
    path, settings = RECIPES[name]
    dataset = Dataset.of(read_corpus(arguments.data / path)).distinct()
    training = dataset.take(hold_out(dataset.is_spam, dataset.groups()).train[: arguments.limit])
    runs = []
    for _ in range(arguments.repeats):
        model, ours = run_despam(create_model(name, device="cpu", **settings), training)
        write_keras_input(scratch, model, training)
        variants = ("default", "tuned")
        runs.append(
            [ours, *(run_keras(arguments.keras_python, model, scratch, v) for v in variants)]
        )
    return [
        sorted(own, key=lambda run: run["seconds"])[len(own) // 2]
        for own in zip(*runs, strict=True)
    ]


def main():
    parser = corpora.parser(__doc__)
    parser.add_argument("--keras-python", default=sys.executable, help="a Python that has Keras")
    parser.add_argument("--model", action="append", choices=RECIPES, help="default: all")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=int, help="train on only this many messages")
    arguments = parser.parse_args()
    print("| Network | despam | Keras | Keras, tuned | Share | Validation accuracy of the three |")
    print("|---|---|---|---|---|---|")
    for name in arguments.model or RECIPES:
        with TemporaryDirectory() as folder:
            runs = compare(name, arguments, Path(folder, "input.npz"))
        ours, *theirs = seconds = [run["seconds"] for run in runs]
        times = " | ".join(f"{each:.2f} s" for each in seconds)
        accuracies = ", ".join(f"{run['accuracy']:.1%}" for run in runs)
        print(f"| `{name}` | {times} | {ours / min(theirs):.2f} | {accuracies} |", flush=True)


if __name__ == "__main__":
    main()
