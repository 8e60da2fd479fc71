import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from despam.errors import ModelError
from despam.message import parse
from despam.models.registry import MODEL_NAMES
from despam.sklearn import SpamClassifier
from tests.models.examples import quick_settings, texts_and_labels, trained

TEXTS, IS_SPAM = texts_and_labels()
LABELS = np.where(IS_SPAM, "spam", "ham")


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_agrees_with_the_model_itself(name):
    classifier = clone(SpamClassifier(name, **quick_settings(name))).fit(TEXTS, LABELS)
    classifier = pickle.loads(pickle.dumps(classifier))
    scores = trained(name).score(list(map(parse, TEXTS)))
    assert_array_equal(classifier.decision_function(TEXTS), scores)
    assert_allclose(classifier.predict_proba(TEXTS), 1 / (1 + np.exp(np.outer(scores, [1, -1]))))
    assert_array_equal(classifier.predict(TEXTS), np.where(scores > 0, "spam", "ham"))
    assert hasattr(classifier, "partial_fit") == (name in ("online", "bayes"))


@pytest.mark.parametrize(
    ("spam", "ham"), [("spam", "ham"), (1, 0), (1, -1), (True, False), ("junk", "ok"), ("b", "a")]
)
def test_any_two_labels(spam, ham):
    classifier = SpamClassifier("bayes").fit(TEXTS, [spam if label else ham for label in IS_SPAM])
    assert classifier.predict(["prize cash", "lunch mum"]).tolist() == [spam, ham]
    assert classifier.predict_proba(["prize cash"])[0, list(classifier.classes_).index(spam)] > 0.9
    assert classifier.model_.word_weights()["prize"] > 0


@pytest.mark.parametrize(
    "column",
    [
        np.array,
        iter,
        lambda texts: pd.Series(texts, index=range(len(texts), 0, -1)),
        lambda texts: pd.DataFrame({"text": texts}),
        lambda texts: [f"Subject: {text}\n\n".encode() for text in texts],
    ],
)
def test_any_kind_of_column(column):
    classifier = SpamClassifier("bayes").fit(column(TEXTS), pd.Series(LABELS, dtype="category"))
    assert_array_equal(classifier.predict(column(TEXTS)), LABELS)


def test_in_a_pipeline_under_cross_validation():
    table = pd.DataFrame({"text": TEXTS, "label": LABELS})
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows["text"]), SpamClassifier())
    assert cross_val_score(pipeline, table, table["label"], cv=2, scoring="roc_auc").min() > 0.99


def test_a_grid_search_varies_models_and_their_settings():
    grid = [
        {"spamclassifier__model": ["bayes"], "spamclassifier__min_count": np.array([30])},
        {"spamclassifier__model": ["svm"], "spamclassifier__cost": [1e-6, 1]},
    ]
    search = GridSearchCV(make_pipeline(SpamClassifier()), grid, cv=2, scoring="neg_log_loss")
    search.fit(TEXTS, LABELS)
    assert repr(search.best_estimator_[-1]) == "SpamClassifier(cost=1, model='svm')"
    assert search.best_estimator_[-1].model_.settings.cost == 1


def test_can_be_calibrated():
    classifier = CalibratedClassifierCV(SpamClassifier("bayes"), cv=2).fit(TEXTS, LABELS)
    assert classifier.score(TEXTS, LABELS) == 1


@pytest.mark.parametrize("name", ["online", "bayes"])
def test_partial_fit_adds_to_what_it_knows(name):
    classifier = SpamClassifier(name).partial_fit(TEXTS[:1], LABELS[:1], classes=["spam", "ham"])
    classifier.partial_fit(TEXTS[1:-1], LABELS[1:-1]).partial_fit(TEXTS[-1:], LABELS[-1:])
    assert classifier.score(TEXTS, LABELS) > 0.95
    with pytest.raises(ModelError, match="'eggs' is not one of"):
        classifier.partial_fit(["hello"], ["eggs"])


@pytest.mark.parametrize(
    ("messages", "labels", "complaint"),
    [
        (["a", "b"], [1, 1], "two labels are needed"),
        (["a", "b", "c"], [0, 1, 2], "two labels are needed"),
        (["a", "b"], ["spam", None], "a label is missing"),
        (["a", "b"], [1, np.nan], "a label is missing"),
        (["a"], [0, 1], "1 messages but 2 labels"),
        ("ab", [0, 1], "not one message"),
        (pd.Series(["a", None]), [0, 1], "row 1 is"),
        ([["a", "b"], ["c", "d"]], [0, 1], "one column"),
    ],
)
def test_bad_input_is_named(messages, labels, complaint):
    with pytest.raises(ModelError, match=complaint):
        SpamClassifier("bayes").fit(messages, labels)


def test_settings_and_fitting_are_checked():
    with pytest.raises(ModelError, match="bayes has no option epochs"):
        SpamClassifier("bayes", epochs=2).fit(TEXTS, LABELS)
    with pytest.raises(NotFittedError):
        SpamClassifier("bayes").predict(TEXTS)
