import numpy as np
import pytest

from despam.errors import ModelError
from despam.message import parse
from despam.models.registry import MODEL_NAMES, create_model, settings_of


@pytest.mark.parametrize(
    ("name", "settings", "complaint"),
    [
        ("forest", {}, "no model named 'forest'; choose from online, bayes"),
        ("bayes", {"epochs": 3}, "bayes has no option epochs; it has subject_only"),
        ("bayes", {"stemmer": "snow"}, "stemmer must be one of none, final-s, porter, not 'snow'"),
        ("bayes", {"subject_only": "no"}, "subject_only must be true or false"),
        ("svm", {"cost": 0}, "cost must be above 0"),
        ("svm", {"cost": float("inf")}, "cost must be a number"),
        ("svm", {"vocabulary": 3}, "vocabulary must be a path"),
        ("rnn", {"epochs": 0}, "epochs must be at least 1"),
        ("rnn", {"epochs": 2.5}, "epochs must be a whole number"),
        ("rnn", {"epochs": None}, "epochs must be a whole number"),
        ("cnn", {"dropout": 1}, "dropout must be below 1"),
    ],
)
def test_a_bad_setting_is_named(name, settings, complaint):
    with pytest.raises(ModelError, match=complaint):
        create_model(name, **settings)


def test_numpy_numbers_become_plain_ones():
    settings = create_model("svm", min_count=np.int64(3), cost=np.float32(2)).settings
    assert (type(settings.min_count), type(settings.cost)) == (int, float)


def test_a_name_means_the_same_in_every_model():
    meanings = {}
    for name in MODEL_NAMES:
        for option in settings_of(name).values():
            meaning = (option.type, option.metadata)
            assert meanings.setdefault(option.name, meaning) == meaning


@pytest.mark.parametrize("name", ["svm", "dense", "rnn", "lstm", "cnn"])
def test_an_untrained_batch_model_says_so(name):
    with pytest.raises(ModelError, match="not trained"):
        create_model(name).score([parse("hello")])


@pytest.mark.parametrize("name", ["bayes", "svm", "dense", "cnn"])
def test_training_data_without_words_is_refused(name):
    with pytest.raises(ModelError, match="no word"):
        create_model(name).fit([parse(""), parse(" ")], np.array([True, False]))
