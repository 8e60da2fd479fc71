from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm
from sklearn import metrics

from despam.evaluation.intervals import confidence_intervals, wilson
from despam.evaluation.measures import Confusion, Curve, count_verdicts, measure, one_minus_roca
from despam.verdict import Thresholds

SCORES = np.array([-3.0, -1.0, 0.0, 2.0, -1.0, 1.0, 4.0])
IS_SPAM = np.array([False] * 4 + [True] * 3)


def test_an_example_worked_by_hand():
    assert Confusion.of(SCORES, IS_SPAM) == (2, 1, 3, 1)
    # Of 12 pairs, the spam at -1 loses two and ties one, and the spam at 1 loses one.
    assert one_minus_roca(list(SCORES), list(IS_SPAM)) == pytest.approx(100 * 3.5 / 12)
    curve = Curve.of(SCORES, IS_SPAM)
    assert [curve.caught_at(lost) for lost in (0.01, 0.25, 0.75)] == [1 / 3, 2 / 3, 1]
    assert count_verdicts(SCORES, IS_SPAM, Thresholds(-1, 3)) == {
        "ham": {"ham": 2, "unsure": 2, "spam": 0},
        "spam": {"ham": 1, "unsure": 1, "spam": 1},
    }


@given(st.lists(st.integers(-4, 4), min_size=1), st.lists(st.integers(-4, 4), min_size=1))
def test_measures_agree_with_scikit_learn(ham, spam):
    scores, is_spam = np.array(ham + spam, float), np.arange(len(ham + spam)) >= len(ham)
    lost, caught, _ = metrics.roc_curve(is_spam, scores, drop_intermediate=False)
    assert measure(scores, is_spam) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(is_spam, scores > 0),
            "precision": metrics.precision_score(is_spam, scores > 0, zero_division=0),
            "recall": metrics.recall_score(is_spam, scores > 0),
            "f1": metrics.f1_score(is_spam, scores > 0),
            "log_loss": metrics.log_loss(is_spam, expit(scores)),
            "one_minus_roca": 100 - 100 * metrics.roc_auc_score(is_spam, scores),
            "caught_at_0.1": caught[lost <= 0.001].max(),
            "caught_at_1": caught[lost <= 0.01].max(),
        },
        abs=1e-9,
    )


def test_intervals_hold_the_true_value_about_95_times_in_100():
    rng = np.random.default_rng(0)
    right = norm.cdf(1.2)  # Each class is a unit normal, 1.2 from the threshold.
    precision = right / (right + 4 * (1 - right))
    truth = {
        "accuracy": right,
        "recall": right,
        "precision": precision,
        "f1": 2 * precision * right / (precision + right),
        "one_minus_roca": 100 * norm.cdf(-2.4 / 2**0.5),
    }
    held = Counter()
    for _ in range(400):
        is_spam = rng.random(500) < 0.2
        scores = rng.normal(np.where(is_spam, 1.2, -1.2))
        for name, (low, high) in confidence_intervals(scores, is_spam, np.arange(500)).items():
            held[name] += low <= truth[name] <= high
    assert all(0.91 < held[name] / 400 < 0.985 for name in truth), held


def test_testing_the_same_messages_again_does_not_narrow_an_interval():
    once = confidence_intervals(SCORES, IS_SPAM, np.arange(7))
    again = confidence_intervals(*(np.tile(part, 10) for part in (SCORES, IS_SPAM, np.arange(7))))
    assert np.allclose(list(again.values()), list(once.values()))


def test_no_errors_on_a_small_test_is_not_certainty():
    assert wilson(1.0, 10) == pytest.approx((0.7225, 1), abs=1e-4)
    intervals = confidence_intervals(IS_SPAM - 0.5, IS_SPAM, np.arange(7))
    assert intervals["one_minus_roca"].high > 50
