"""Speed of the filter on one core, beside its peers. Each figure is the best of several turns."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from compileall import compile_dir
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import despam
from benchmarks import corpora, peers
from despam import SpamFilter
from despam.corpus import read_corpus, read_messages

DESPAM = Path(sys.executable).with_name("despam")
MAILS = ("spamassassin-2003", "lists-2019-26", "enron1")
TEXTS = ("uci-sms", "zh-sms", "ko-messages")
STORED = 20_000
LOADED_ONCE = ("shipped_starter", "_plain_letters", "_rules_by_ending", "_suffixes_under")


def side_by_side(ours: Callable[[], object], theirs: Callable[[], object], turns: int = 5):
    gc.freeze()  # Else the corpora that this script holds would slow only despam.
    seconds = [[], []]
    for _ in range(turns):
        for taken, run in zip(seconds, (ours, theirs), strict=True):
            forget_earlier_turns()
            start = time.perf_counter()
            run()
            taken.append(time.perf_counter() - start)
    return min(seconds[0]), min(seconds[1])


def forget_earlier_turns() -> None:
    """What despam has cached about senders and styles would flatter a second turn."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("despam") else ():
            if hasattr(value, "cache_clear") and value.__name__ not in LOADED_ONCE:
                value.cache_clear()


def print_rates(measure: str, peer: str, count: int, seconds: tuple[float, float]) -> None:
    ours, theirs = (count / each for each in seconds)
    print(
        f"| {measure} | {ours:,.0f} | {peer} | {theirs:,.0f} | {ours / theirs:.2f}x |", flush=True
    )


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), capture_output=True, check=True)


def mails(data: Path, scratch: Path, name: str) -> None:
    folder, paths = scratch / name, {False: [], True: []}
    for number, (mail, is_spam) in enumerate(corpora.mails(data, name)):
        path = folder / ("spam" if is_spam else "ham") / f"{number}.eml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(mail)
        paths[is_spam].append(path)
    everything = paths[False] + paths[True]

    def learn(spam: list[Path], ham: list[Path]) -> Path:
        store = Path(mkdtemp(dir=scratch), "store.db")
        with SpamFilter(store) as spam_filter:
            spam_filter.learn_many(read_corpus(spam=spam, ham=ham))
        return store

    def bogofilter_learn(step: int = 1) -> Path:
        words = Path(mkdtemp(dir=scratch))
        peers.bogofilter_bulk(words, paths[True][::step], "-s")
        peers.bogofilter_bulk(words, paths[False][::step], "-n")
        return words

    # Mail that despam has learned takes it less time, so both learn only every other one.
    store, words = learn(paths[True][::2], paths[False][::2]), bogofilter_learn(2)

    def learn_all() -> None:
        learn([folder / "spam"], [folder / "ham"])

    def check() -> None:
        with SpamFilter(store) as spam_filter:
            spam_filter.check_many(example.message for example in read_messages(folder))

    def command() -> None:
        run(DESPAM, "check", "--store", store, "--jobs", 1, folder)

    def bogofilter_check() -> None:
        peers.bogofilter_bulk(words, everything, "-T")

    for measure, peer, ours, theirs in (
        ("Mails learned and stored", "`bogofilter -b -s`", learn_all, bogofilter_learn),
        ("Mails checked", "`bogofilter -b`", check, bogofilter_check),
        ("Mails checked, whole process", "`bogofilter -b`", command, bogofilter_check),
    ):
        print_rates(f"{measure}: {name}", peer, len(everything), side_by_side(ours, theirs))


def texts(data: Path, name: str) -> None:
    examples = corpora.texts(data, name)
    training, checked = examples[::2], [text for text, _ in examples[1::2]]
    spam_filter = SpamFilter(":memory:")
    spam_filter.learn_many((text, "spam" if is_spam else "ham") for text, is_spam in training)
    model, lines = peers.train_fasttext(training), list(map(peers.one_line, checked))
    seconds = side_by_side(lambda: spam_filter.check_many(checked), lambda: model.predict(lines), 9)
    print_rates(f"Texts checked: {name}", "fastText `predict`", len(checked), seconds)


def one_mail(data: Path, scratch: Path) -> None:
    store, path = scratch / "large.db", scratch / "one.eml"
    stream = [example for name in corpora.STREAMS for example in corpora.mails(data, name)]
    with SpamFilter(store) as spam_filter:
        spam_filter.learn_many((mail, "spam" if spam else "ham") for mail, spam in stream[:STORED])
    print(f"\n| `despam check one.eml`, {STORED:,} examples stored | ms | `import numpy` | Ratio |")
    print("|---|---|---|---|")
    for kind, sample in (("plain", "mailing-list"), ("Japanese HTML", "japanese-shop")):
        path.write_bytes(Path(f"tests/mail/wanted/{sample}.eml").read_bytes())
        ours, theirs = side_by_side(
            lambda: run(DESPAM, "check", "--store", store, path),
            lambda: run(sys.executable, "-c", "import numpy"),
            turns=20,
        )
        print(f"| A {kind} mail | {ours * 1000:.0f} | {theirs * 1000:.0f} | {ours / theirs:.1f}x |")


def main(data: Path) -> None:
    compile_dir(Path(despam.__file__).parent, quiet=1)  # As installing it does.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    print("| A second, on one core | despam | Peer | Its rate | Ratio |\n|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for name in MAILS:
            mails(data, Path(scratch), name)
        for name in TEXTS:
            texts(data, name)
        os.sched_setaffinity(0, cores)
        one_mail(data, Path(scratch))


if __name__ == "__main__":
    main(corpora.parser(__doc__).parse_args().data)
