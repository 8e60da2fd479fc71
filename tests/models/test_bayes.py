import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB

from despam.message import parse
from despam.models.file import load_model, save_model
from despam.models.registry import create_model
from despam.verdict import Clue
from tests.models.examples import examples, texts_and_labels, trained


def bayes(spam, ham, **settings):
    is_spam = np.arange(len(spam) + len(ham)) < len(spam)
    return trained("bayes", (list(map(parse, spam + ham)), is_spam), **settings)


def test_an_example_worked_by_hand():
    model = bayes(["win now"], ["lunch now", "lunch"])
    # P(word | spam): win 3/4, now 3/4, lunch 1/4. P(word | ham): win 1/6, now 1/2, lunch 5/6.
    odds = (3 / 4 * 1 / 4 * 3 / 4) / (1 / 6 * 1 / 2 * 1 / 6)
    assert model.score([parse("WIN win unknown")])[0] == pytest.approx(math.log(odds))
    assert model.word_weights()["win"] == pytest.approx(math.log(4.5))
    assert model.explain(parse("WIN!")) == [Clue("text", "WIN", pytest.approx(math.log(15)))]


@pytest.mark.parametrize("min_count", [1, 9])
def test_equals_scikit_learn(min_count):
    texts, is_spam = texts_and_labels(40)
    words = CountVectorizer(binary=True, min_df=min_count).fit(texts)
    reference = BernoulliNB(alpha=0.5, fit_prior=False).fit(words.transform(texts), is_spam)
    ham, spam = reference.predict_joint_log_proba(words.transform(texts_and_labels(seed=1)[0])).T
    model = trained("bayes", examples(40), min_count=min_count)
    assert_allclose(model.score(examples(seed=1)[0]), spam - ham)
    assert model.vocabulary() == words.get_feature_names_out().tolist()


def test_learning_in_steps_across_a_save_equals_one_fit(tmp_path):
    messages, is_spam = examples(30)
    model = create_model("bayes")
    model.learn(messages[:1], is_spam[:1])
    save_model(model, tmp_path / "model")
    model = load_model(tmp_path / "model")
    model.score(messages)
    model.learn(messages[1:], is_spam[1:])
    assert_allclose(model.score(messages), trained("bayes", examples(30)).score(messages))


def test_subject_only_reads_a_mail_s_subject_and_all_of_a_text():
    model = bayes([b"Subject: win\n\nbody"], ["lunch"], subject_only=True)
    assert model.vocabulary() == ["lunch", "win"]
    clues = model.explain(parse(b"Subject: Win\n\nwin lunch"))
    assert [clue[:2] for clue in clues] == [("subject", "Win")]


@pytest.mark.parametrize(
    ("stemmer", "words"),
    [("none", "prizes winning"), ("final-s", "prize winning"), ("porter", "prize win")],
)
def test_stemmers(stemmer, words):
    assert bayes(["winning"], ["prizes"], stemmer=stemmer).vocabulary() == words.split()


def test_extra_features_carry_over_to_unseen_words():
    model = bayes(["ring 123"], ["ring me"], extra_features=True)
    (clue,) = model.explain(parse("99"))
    assert clue[:2] == ("signal", "contains a number")
    assert clue.weight > 0
