import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from despam.errors import CorpusError
from despam.evaluation.splits import hold_out, k_fold


@st.composite
def grouped_labels(draw):
    sizes = draw(st.lists(st.integers(1, 30), min_size=6, max_size=40))
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return groups % 2 == 0, groups


@pytest.mark.parametrize(("seed", "test_size"), [(0, 0.2), (1, 0.25), (42, 0.1)])
def test_without_duplicates_a_hold_out_is_scikit_learns(seed, test_size):
    is_spam = np.random.default_rng(seed).random(517) < 0.13
    positions = np.arange(517)
    _, test = train_test_split(positions, test_size=test_size, random_state=seed, stratify=is_spam)
    assert hold_out(is_spam, positions, test_size, seed).test.tolist() == sorted(test)


@given(grouped_labels(), st.floats(0.01, 0.99), st.integers(0, 99))
def test_no_group_crosses_and_each_side_has_both_classes(corpus, test_size, seed):
    is_spam, groups = corpus
    for train, test in [hold_out(is_spam, groups, test_size, seed), *k_fold(*corpus, 3, seed)]:
        assert sorted([*train, *test]) == list(range(len(groups)))
        assert not set(groups[train]) & set(groups[test])
        assert set(is_spam[train]) == set(is_spam[test]) == {False, True}


def test_folds_test_everything_once_in_even_shares():
    is_spam, groups = np.arange(200) < 50, np.r_[np.zeros(10, int), 10:200]
    tests = [split.test for split in k_fold(is_spam, groups, 5)]
    assert sorted(np.concatenate(tests)) == list(range(200))
    assert {(len(test), is_spam[test].sum()) for test in tests} == {(40, 10)}


def test_a_huge_group_does_not_swamp_the_test():
    is_spam, groups = np.arange(200) < 100, np.r_[np.zeros(70, int), 70:200]
    assert {len(hold_out(is_spam, groups, 0.2, seed).test) for seed in range(20)} == {40}


def test_too_few_of_a_class_is_refused():
    with pytest.raises(CorpusError, match="5 different spam messages, and there are 3"):
        k_fold(np.arange(20) < 3, np.arange(20), 5)
