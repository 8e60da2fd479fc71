"""What every model promises. A model in the registry is tested here without being added."""

import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from despam.errors import ModelError
from despam.message import parse
from despam.models.base import IncrementalModel
from despam.models.file import load_model, save_model
from despam.models.registry import MODEL_NAMES, create_model, model_class, settings_of
from tests.models.examples import LANGUAGES, examples, trained

VARIANTS = {name: (name, {}) for name in MODEL_NAMES} | {
    "svm-rbf": ("svm", {"kernel": "rbf"}),
    "bayes-options": ("bayes", {"stemmer": "porter", "extra_features": True, "min_count": 2}),
}
INCREMENTAL = [name for name in MODEL_NAMES if issubclass(model_class(name), IncrementalModel)]
SECRET = "zebra quartz apple mango kiwi"
AWKWARD = [
    parse(raw)
    for raw in (
        "",
        "?!",
        "\0\u200b",
        "nothing known",
        "Winner",
        "claim cash lunch " * 3000,
        "中奖 รางวัล 당첨 🎉",
        b"",
        b"Subject: prize\nContent-Type: text/html\n\n<b>claim</b> cash",
    )
]


@pytest.fixture(scope="module", params=VARIANTS)
def model(request):
    name, settings = VARIANTS[request.param]
    messages, is_spam = examples()
    return trained(name, ([parse(SECRET), *messages], np.append(False, is_spam)), **settings)


@pytest.fixture
def path(model, tmp_path):
    save_model(model, tmp_path / "spam.model")
    return tmp_path / "spam.model"


def accuracy(model, messages, is_spam):
    return np.mean((model.score(messages) > 0) == is_spam)


def test_learns_to_tell_spam_from_ham(model):
    assert accuracy(model, *examples(seed=1)) >= 0.95


@pytest.mark.parametrize("language", LANGUAGES[1:])
@pytest.mark.parametrize("name", MODEL_NAMES)
def test_learns_other_scripts_and_quotes_them(name, language):
    model = trained(name, examples(language=language))
    messages, is_spam = examples(seed=1, language=language)
    assert accuracy(model, messages, is_spam) >= 0.9
    assert max(model.explain(messages[0]), key=lambda clue: clue.weight).text in messages[0].text


def test_learns_from_mail(model):
    def mails(seed):
        messages, is_spam = examples(seed=seed)
        return [parse(f"Subject: Hi\n\n{m.text}".encode()) for m in messages], is_spam

    fresh = type(model)(model.settings)
    fresh.fit(*mails(0))
    assert accuracy(fresh, *mails(1)) >= 0.95


def test_scores_anything(model):
    scores = model.score(AWKWARD)
    assert scores.dtype == np.float64
    assert scores.shape == (len(AWKWARD),)
    assert np.isfinite(scores).all()
    assert model.score([]).shape == (0,)
    assert all(np.isfinite(clue.weight) for message in AWKWARD for clue in model.explain(message))


def test_a_batch_scores_as_its_messages_do_alone(model):
    messages = [*AWKWARD, *examples(40, seed=2)[0]]
    alone = [model.score([message])[0] for message in messages]
    assert_allclose(model.score(messages), alone, rtol=0, atol=1e-9)


@hypothesis_settings(max_examples=15)
@given(texts=st.lists(st.text(max_size=60), max_size=5), place=st.integers(0, 5))
def test_neighbours_never_change_a_score(model, texts, place):
    message, batch = parse("claim the garden prize"), list(map(parse, texts))
    place = min(place, len(batch))
    batch.insert(place, message)
    assert model.score(batch)[place] == pytest.approx(model.score([message])[0], abs=1e-9)


def test_scoring_and_explaining_change_nothing(model, path):
    before = path.read_bytes()
    model.score(AWKWARD)
    model.explain(AWKWARD[-1])
    save_model(model, path)
    assert path.read_bytes() == before


def test_training_repeats_and_starts_from_nothing(model):
    fresh, used = type(model)(model.settings), type(model)(model.settings)
    used.fit(*examples(30, language="Korean"))
    used.score(AWKWARD)
    for each in (fresh, used):
        each.fit(*examples(60))
    assert_array_equal(fresh.score(AWKWARD), used.score(AWKWARD))


def test_trains_on_two_messages_of_each_class(model):
    fresh = type(model)(model.settings)
    fresh.fit(list(map(parse, ["win cash", "win now", "hi mum", "hi"])), np.arange(4) < 2)
    assert np.isfinite(fresh.score(AWKWARD)).all()


@pytest.mark.parametrize("name", MODEL_NAMES)
@pytest.mark.parametrize("labels", [[], [True, True], [False, False]])
def test_training_needs_both_classes(name, labels):
    with pytest.raises(ModelError, match="both spam and ham"):
        create_model(name).fit([parse("hello")] * len(labels), np.array(labels, bool))


def test_explains_in_the_message_s_own_words(model):
    for text, sign in (("the Winner and this Prize", 1), ("the Garden and this Library", -1)):
        strongest = max(model.explain(parse(text)), key=lambda clue: sign * clue.weight)
        assert sign * strongest.weight > 0
        assert strongest.field == "text"
        assert strongest.text in text
        assert any(word in strongest.text for word in text.split() if word.istitle())


def test_word_weights_point_the_right_way(model):
    weights = model.word_weights()
    assert set(weights) <= set(model.vocabulary())
    assert not weights or weights["prize"] > 0 > weights["lunch"]


def test_a_saved_or_pickled_model_is_the_same_model(model, path):
    for copy in (load_model(path), pickle.loads(pickle.dumps(model))):
        assert type(copy) is type(model)
        assert_array_equal(copy.score(AWKWARD), model.score(AWKWARD))
        assert copy.explain(AWKWARD[-1]) == model.explain(AWKWARD[-1])
        assert copy.vocabulary() == model.vocabulary()
        assert copy.settings == model.settings
        assert (copy.history, copy.thresholds) == (model.history, model.thresholds)


def test_its_file_holds_no_message(model, path):
    assert b"zebra quartz" not in path.read_bytes()
    assert "zebra quartz" not in " ".join(model.vocabulary())


def test_its_file_is_used_without_heavy_libraries(model, path):
    script = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy"]))
        from despam.message import parse
        from despam.models.file import load_model
        model, message = load_model(sys.argv[1]), parse("claim your prize")
        assert model.explain(message)
        print(model.score([message])[0])
    """
    printed = subprocess.check_output([sys.executable, "-c", script, path])
    assert float(printed) == model.score([parse("claim your prize")])[0]


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_settings_are_frozen_and_described(name):
    model = create_model(name)
    assert model.name == name
    for option in settings_of(name).values():
        assert option.metadata["help"]
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(model.settings, option.name, None)


@pytest.mark.parametrize("name", INCREMENTAL)
def test_an_incremental_model_answers_from_the_start_and_learns_one_at_a_time(name):
    model = create_model(name)
    messages, is_spam = examples(90)
    for at in range(len(messages)):
        assert np.isfinite(model.score(messages[at : at + 1])).all()
        model.learn(messages[at : at + 1], is_spam[at : at + 1])
    assert accuracy(model, *examples(seed=1)) >= 0.95
