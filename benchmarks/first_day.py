"""Measures the starter, each source by a starter that was trained without it.

The first three tables use only the half of each source that no setting was chosen on.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from benchmarks import corpora
from benchmarks.disguises import disguised
from benchmarks.streams import model_with, scores_before_learning
from despam.evaluation.measures import one_minus_roca
from despam.message import parse
from despam.models.online.scoring import THRESHOLDS, score, score_in_stages
from despam.models.online.starter import Starter
from starter.build import train
from starter.sources import Source, is_of_today, load_sources

PERSONAL = ("nus-sms-en", "nus-sms-zh", "uci-sms", "chatterbot-cjk", "ko-chatbot-data")
ENGLISH_SPAM = ("uci-sms", "youtube", "india-chat-sms")
LEARNED = (*corpora.STREAMS, "uci-sms", "youtube", "india-chat-sms", "zh-sms", "id-sms")
FIRST = TAUGHT = 200
MOST_DISGUISED = 300


def verdicts(scores: np.ndarray) -> str:
    """The count, and the shares called spam, unsure and ham."""
    if not len(scores):
        return " | | | "
    spam, ham = (scores > THRESHOLDS.spam).mean(), (scores <= THRESHOLDS.ham).mean()
    return f"{len(scores):,} | {spam:.1%} | {1 - spam - ham:.0%} | {ham:.0%}"


def untaught(sources: list[Source], starters: list[Starter], half: bool = False) -> None:
    kept = defaultdict(lambda: defaultdict(list))
    for is_mail, kind in ((True, "Mail"), (False, "Texts")):
        print(f"\n| {kind} | Ham | `spam` | `unsure` | `ham` | Spam | `spam` | `unsure` | `ham` |")
        print("|---" * 9 + "|")
        groups = defaultdict(list)
        for source in sources:
            examples = [
                (parse(raw), is_spam)
                for raw, is_spam in source.examples
                if isinstance(raw, bytes) == is_mail and corpora.is_for_tuning(raw) == half
            ]
            scores = score([message for message, _ in examples], starters[source.fold], [])
            scored = list(zip(scores, (is_spam for _, is_spam in examples), strict=True))
            groups[source.name if len(source.examples) >= 100 else "smaller sources"] += scored
            groups["**all**"] += scored
            groups["**English sets with spam**"] += scored if source.name in ENGLISH_SPAM else []
            personal = [each for each in scored if source.name in PERSONAL and not each[1]]
            groups["**personal messages**"] += personal
            pairs = zip(examples, scores, strict=True)
            caught = [each for (each, is_spam), at in pairs if is_spam and at > THRESHOLDS.spam]
            for message in caught[:MOST_DISGUISED]:
                variants = disguised(message)
                after = score(list(variants.values()), starters[source.fold], [])
                for name, at in zip(variants, after, strict=True):
                    kept[name][kind].append(at > THRESHOLDS.spam)
        for name in sorted(filter(groups.get, groups), key=lambda name: name.startswith("*")):
            scores, is_spam = map(np.array, zip(*groups[name], strict=True))
            print(f"| {name} | {verdicts(scores[~is_spam])} | {verdicts(scores[is_spam])} |")
    print("\n| Spam still caught after | Mail | Texts |\n|---|---|---|")
    for name, by_kind in kept.items():
        cells = (
            f"{np.mean(by_kind[kind]):.1%} of {len(by_kind[kind]):,}" if by_kind[kind] else ""
            for kind in ("Mail", "Texts")
        )
        print(f"| {name} | {' | '.join(cells)} |")


def learning(streams: dict[str, tuple[corpora.Labelled, Starter]]) -> None:
    print(f"\n| (1-ROCA)% | First {FIRST}: with | without | Whole: with | without |")
    print("|---" * 5 + "|")
    figures = []
    for name, (stream, starter) in streams.items():
        is_spam = np.array([is_spam for _, is_spam in stream])
        runs = [scores_before_learning(stream, each) for each in (starter, None)]
        figures.append(
            [one_minus_roca(run[:end], is_spam[:end]) for end in (FIRST, None) for run in runs]
        )
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures[-1])} |")
    means = (f"{mean:.3f}" for mean in gmean(figures))
    print(f"| **geometric mean** | {' | '.join(means)} |")


def spam_only(streams: dict[str, tuple[corpora.Labelled, Starter]]) -> None:
    print(
        f"\n| After {TAUGHT} spam | Ham | `spam` | `unsure` | `ham` | Next spam | `spam` ", end=""
    )
    print("| `unsure` | `ham` |\n" + "|---" * 9 + "|")
    everything = {False: [], True: []}
    for name, (stream, starter) in streams.items():
        ham, spam = ([parse(raw) for raw, label in stream if label == each] for each in (0, 1))
        model = model_with(starter)
        for message in spam[:TAUGHT]:
            model.learn([message], np.array([True]))
        scores = model.score(ham), model.score(spam[TAUGHT : 2 * TAUGHT])
        print(f"| {name} | {verdicts(scores[0])} | {verdicts(scores[1])} |")
        for is_spam in everything:
            everything[is_spam] += scores[is_spam].tolist()
    print(f"| **all** | {' | '.join(verdicts(np.array(each)) for each in everything.values())} |")


def other_corpus(sources: list[Source], starters: list[Starter]) -> None:
    """Learn the tuning half of a corpus, then check today's wanted messages and the other half."""
    print("\n| Called `spam` after learning | Today's ham, before doubt | after ", end="")
    print("| Its own spam, before | after |\n" + "|---" * 5 + "|")
    today = [source for source in sources if is_of_today(source.name)]
    for source in (source for source in sources if source.name in LEARNED):
        halves = {False: [], True: []}
        for raw, is_spam in source.examples:
            halves[corpora.is_for_tuning(raw)].append((parse(raw), is_spam))
        messages, is_spam = zip(*halves[True], strict=True)
        model = model_with(None)
        model.fit(messages, np.array(is_spam))
        wanted = [
            (each.fold, message)
            for each in today
            for raw, _ in each.examples
            if not corpora.is_for_tuning(raw)
            and (message := parse(raw)).is_mail == messages[0].is_mail
        ]
        spam = [(source.fold, message) for message, is_spam in halves[False] if is_spam]
        shares = []
        for checked in (wanted, spam):
            by_fold = [
                score_in_stages(
                    [each for at, each in checked if at == fold], starter, [model.layer]
                )
                for fold, starter in enumerate(starters)
            ]
            shares += (np.hstack(by_fold)[:2] > THRESHOLDS.spam).mean(axis=1).tolist()
        print(f"| {source.name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


def main(data: Path) -> None:
    sources = load_sources(data)
    _, starters = train(sources)
    measured = [source for source in sources if source.fold is not None]
    untaught(measured, starters)
    streams = {
        source.name: (source.examples, starters[source.fold])
        for source in measured
        if source.name in corpora.STREAMS
    }
    learning(streams)
    spam_only(streams)
    other_corpus(measured, starters)


if __name__ == "__main__":
    main(corpora.parser(__doc__).parse_args().data)
