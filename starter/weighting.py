"""How much each sample counts, so that neither a big source nor a language decides the label."""

from collections import Counter

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from starter.sources import WRITTEN, Sample, is_of_today

# By is_mail. Real notices have to hold their own against the written fraud that copies them.
_WRITTEN_WEIGHT = (3.0, 4.0)
_TODAYS_WEIGHT = (1.0, 4.0)
_OTHER_KIND_WEIGHT = 0.05
_MOST_REBALANCING = 4.0


def with_languages(samples: list[Sample]) -> list[Sample]:
    """Give those without a language that of the samples which they are most like."""
    openings = [sample.message.content[:300] for sample in samples]
    vectors = HashingVectorizer(
        analyzer="char_wb", ngram_range=(1, 3), n_features=1 << 16, binary=True
    ).transform(openings)
    languages = np.array([sample.language for sample in samples])
    names = np.array(sorted(name for name, count in Counter(languages).items() if count >= 20))[1:]
    centres = np.vstack([np.asarray(vectors[languages == name].mean(axis=0)) for name in names])
    nearest = names[(vectors @ centres.T / np.linalg.norm(centres, axis=1)).argmax(axis=1)]
    return [
        sample._replace(language=sample.language or str(language))
        for sample, language in zip(samples, nearest, strict=True)
    ]


def sample_weights(samples: list[Sample], for_mail: bool) -> np.ndarray:
    groups = [
        (sample.source.rstrip("125"), sample.message.is_mail, sample.is_spam, sample.language)
        for sample in samples
    ]
    sizes = Counter(groups)
    weights = np.array([max(sizes[group], 100) ** -0.5 * 10 for group in groups])
    weights *= [_WRITTEN_WEIGHT[for_mail] if sample.source == WRITTEN else 1 for sample in samples]
    weights[[is_of_today(each.source) for each in samples]] *= _TODAYS_WEIGHT[for_mail]
    weights[[each.message.is_mail != for_mail for each in samples]] *= _OTHER_KIND_WEIGHT
    totals: Counter[tuple[str, bool]] = Counter()
    for sample, weight in zip(samples, weights, strict=True):
        totals[sample.language, sample.is_spam] += weight
    ratios = [
        totals[each.language, not each.is_spam] / totals[each.language, each.is_spam]
        for each in samples
    ]
    return weights * np.sqrt(np.clip(ratios, _MOST_REBALANCING**-2, _MOST_REBALANCING**2))
