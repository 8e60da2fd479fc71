"""Mistakes of the filter, without the starter, beside those of its peers.

Settings were chosen on half of each corpus, so each figure is also given for the other half.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from sklearn.model_selection import StratifiedKFold

from benchmarks import corpora, peers
from despam import SpamFilter
from despam.evaluation.measures import one_minus_roca


def label(is_spam: bool) -> str:
    return "spam" if is_spam else "ham"


def despam_stream(stream: corpora.Labelled) -> np.ndarray:
    spam_filter, scores = SpamFilter(":memory:", starter=False), []
    for mail, is_spam in stream:
        scores.append(spam_filter.check(mail).score)
        spam_filter.learn(mail, label(is_spam))
    return np.array(scores)


def despam_says_spam(training: corpora.Labelled, texts: list[str]) -> np.ndarray:
    spam_filter = SpamFilter(":memory:", starter=False)
    spam_filter.learn_many((text, label(is_spam)) for text, is_spam in training)
    return np.array([verdict.score > 0 for verdict in spam_filter.check_many(texts)])


def parts(examples: corpora.Labelled) -> tuple[np.ndarray, list[np.ndarray]]:
    """The labels, and masks for all examples and for the half that nothing was tuned on."""
    is_tuned = np.array([corpora.is_for_tuning(message) for message, _ in examples])
    return np.array([is_spam for _, is_spam in examples]), [is_tuned | True, ~is_tuned]


def stream_figures(data: Path, name: str) -> list[list[float]]:
    stream = corpora.mails(data, name)
    is_spam, masks = parts(stream)
    runs = despam_stream(stream), peers.bogofilter_stream(stream)
    return [[one_minus_roca(run[mask], is_spam[mask]) for run in runs] for mask in masks]


def text_figures(data: Path, name: str) -> list[list[float]]:
    examples = corpora.distinct(corpora.texts(data, name))
    is_spam, masks = parts(examples)
    filters = despam_says_spam, peers.tfidf_says_spam, peers.fasttext_says_spam
    is_wrong = np.zeros((len(filters), len(examples)), bool)
    for training, test in StratifiedKFold(5, shuffle=True, random_state=7).split(is_spam, is_spam):
        arguments = [examples[at] for at in training], [examples[at][0] for at in test]
        is_wrong[:, test] = [says_spam(*arguments) != is_spam[test] for says_spam in filters]
    return [is_wrong[:, mask].sum(axis=1).tolist() for mask in masks]


def print_table(title: str, filters: list[str], figures: dict[str, list[list[float]]]) -> None:
    columns = [title, *filters, "Ratio", "Ratio, untuned half"]
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    ratios = {name: [ours / peer for ours, peer, *_ in rows] for name, rows in figures.items()}
    for name, (whole, _) in figures.items():
        cells = [f"{figure:.3f}".removesuffix(".000") for figure in whole]
        print(f"| {name} | {' | '.join(cells + [f'{ratio:.2f}' for ratio in ratios[name]])} |")
    means = " | ".join(f"**{mean:.2f}**" for mean in gmean(list(ratios.values())))
    print(f"| **geometric mean** | {' | ' * len(filters)}{means} |", flush=True)


def main(data: Path) -> None:
    with ProcessPoolExecutor() as pool:
        for title, filters, measure, names in (
            ("(1-ROCA)%", ["despam", "bogofilter"], stream_figures, corpora.STREAMS),
            ("Errors", ["despam", "TF-IDF SVM", "fastText"], text_figures, corpora.TEXTS),
        ):
            figures = pool.map(partial(measure, data), names)
            print_table(title, filters, dict(zip(names, figures, strict=True)))


if __name__ == "__main__":
    main(corpora.parser(__doc__).parse_args().data)
