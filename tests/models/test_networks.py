import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from despam.errors import ModelError
from despam.evaluation.measures import measure
from despam.message import parse
from despam.models.file import load_model, save_model
from despam.models.neural.model import validation_rows
from despam.models.neural.networks import _ConvolutionMaxima
from despam.models.neural.training import training_session
from despam.models.neural.word2vec import train_word2vec
from despam.models.registry import create_model
from despam.models.word_model import Encoded
from tests.models.examples import examples, trained

NETWORKS = ["dense", "rnn", "lstm", "cnn"]
HAS_DEVICE = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.mps.is_available()}
DEVICES = [device for device, is_present in HAS_DEVICE.items() if is_present]


def noisy_examples():
    messages, is_spam = examples()
    return messages, is_spam ^ (np.random.default_rng(0).random(len(is_spam)) < 0.2)


def validation_measures(model, messages, is_spam):
    rows = validation_rows([message.text.split() for message in messages], is_spam, model.settings)
    return measure(model.score(messages)[rows], is_spam[rows])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", NETWORKS)
def test_numpy_scores_the_saved_network_as_pytorch_validated_it(name, device, tmp_path):
    save_model(trained(name, noisy_examples(), device=device, patience=0), tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert len(model.history) == model.settings.epochs
    last, expected = model.history[-1], validation_measures(model, *noisy_examples())
    assert last["val_loss"] == pytest.approx(expected["log_loss"], abs=1e-4)
    for key in ("accuracy", "precision", "recall"):
        assert last[f"val_{key}"] == pytest.approx(expected[key])
        assert 0 <= last[key] <= 1


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", NETWORKS)
def test_the_seed_decides_the_run(name, device):
    first, again, other = (
        trained(name, seed=seed, epochs=2, device=device).score(examples(9)[0])
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_training_leaves_pytorch_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    trained("cnn", epochs=1)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_early_stopping_restores_the_best_epoch():
    model = trained("dense", noisy_examples(), learning_rate=0.05)
    losses = [epoch["val_loss"] for epoch in model.history]
    assert len(losses) == np.argmin(losses) + 1 + 3 < 20
    assert validation_measures(model, *noisy_examples())["log_loss"] == pytest.approx(min(losses))


@pytest.mark.parametrize(("class_weights", "odds"), [(True, 1), (False, 1 / 3)])
def test_class_weights_balance_the_classes_and_are_told(class_weights, odds):
    model = create_model(
        "dense", class_weights=class_weights, patience=0, epochs=80, learning_rate=0.02
    )
    lines = []
    model.on_progress = lines.append
    model.fit([parse("same")] * 64, np.arange(64) < 16)
    assert np.exp(model.score([parse("same")])[0]) == pytest.approx(odds, rel=0.2)
    assert ("Class weights: ham 0.6667, spam 2.0000" in lines) == class_weights
    assert lines[-1].startswith("Epoch 80/80: loss ")


def test_validation_is_stratified_and_keeps_copies_together():
    documents, is_spam = [[str(number % 100)] for number in range(200)], np.arange(200) % 10 == 0
    rows = validation_rows(documents, is_spam, create_model("dense").settings)
    assert (rows.sum(), (rows & is_spam).sum()) == (40, 4)
    assert_array_equal(rows[:100], rows[100:])


def test_vocabulary_and_length_limits():
    texts = ["a b c 12", "a b 34", "a d", "a e"]
    data = (list(map(parse, texts)), np.arange(4) < 2)
    assert trained("rnn", data).vocabulary() == ["<unknown>", "a", "00", "b"]
    assert trained("rnn", data, min_count=1, max_words=4).vocabulary()[-1] == "c"
    short = trained("rnn", data, max_length=2)
    assert short.score([parse("a b a a")]) == short.score([parse("a b")])


@pytest.mark.parametrize("device", sorted(set(HAS_DEVICE) - set(DEVICES)))
def test_a_missing_device_is_named(device):
    with pytest.raises(ModelError, match=f"no {device} device"):
        trained("rnn", device=device)


def test_divergence_is_an_error():
    with pytest.raises(ModelError, match="lower learning_rate"):
        trained("dense", learning_rate=1e30)


def test_the_quick_convolution_equals_pytorch_s():
    generator = torch.Generator().manual_seed(0)
    filters = torch.randn(6, 3, 4, generator=generator).requires_grad_()
    vectors, upstream = (
        torch.randn(20, 6, generator=generator),
        torch.randn(5, 4, generator=generator),
    )
    words = torch.randint(20, (5, 9), generator=generator)
    quick = _ConvolutionMaxima.apply(filters, vectors, words.unfold(1, 3, 1))
    plain = torch.conv1d(vectors[words].transpose(1, 2), filters.permute(2, 0, 1)).max(2).values
    torch.testing.assert_close(quick, plain)
    torch.testing.assert_close(*(torch.autograd.grad(m, filters, upstream) for m in (quick, plain)))


def test_chinese_only_drops_all_else():
    model = trained("cnn", examples(language="Chinese"), chinese_only=True, epochs=1)
    assert model.score([parse("中，奖 VIP 123 무료")]) == model.score([parse("中奖")])


def test_word2vec_puts_words_of_like_company_together():
    random = np.random.default_rng(0)
    topics = np.arange(1, 61).reshape(2, 30)
    messages = Encoded.of([random.choice(topics[number % 2], 8) for number in range(400)])
    settings = create_model("cnn", embedding_size=8).settings
    with training_session(settings):
        vectors = train_word2vec(messages, 61, settings)
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2) + np.diag([np.inf] * 60)
    assert_array_equal(distances.argmin(axis=1) // 30, np.arange(60) // 30)


@pytest.fixture
def word2vec_files(tmp_path):
    words = ["Prize", "prize", "unseen", "cash", "lunch", "New_York", "mum"]
    entries = dict(
        zip(words, np.random.default_rng(0).normal(size=(7, 3)).astype("<f4"), strict=True)
    )
    text = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in entries.items())
    binary = b"".join(f"{word} ".encode() + v.tobytes() + b"\n" for word, v in entries.items())
    contents = {
        "a.txt": f"7 3\n{text}".encode(),
        "glove": text.encode(),
        "a.bin": b"7 3\n" + binary,
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return [tmp_path / name for name in contents]


def test_word2vec_files_of_each_kind_give_the_same_frozen_vectors(word2vec_files):
    models = [
        trained("cnn", word2vec=path, epochs=epochs)
        for epochs, path in enumerate(word2vec_files, 1)
    ]
    vectors = [model.state().tensors["embedding.weight"] for model in models]
    for model, own in zip(models, vectors, strict=True):
        assert model.vocabulary() == ["<unknown>", "prize", "cash", "lunch", "mum"]
        assert own.shape == (5, 3)
        assert_allclose(own, vectors[0])


def test_a_cut_or_unrelated_word2vec_file_is_refused(word2vec_files):
    with pytest.raises(ModelError, match="a vector for no word"):
        trained("cnn", examples(language="Thai"), word2vec=word2vec_files[0])
    for path in word2vec_files:
        path.write_bytes(path.read_bytes()[:-14])
        with pytest.raises(ModelError, match=f"{path.name} is damaged"):
            trained("cnn", word2vec=path)
