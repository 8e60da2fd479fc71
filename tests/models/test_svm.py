import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat
from scipy.sparse import csc_matrix
from sklearn.svm import SVC, LinearSVC

from despam.errors import CorpusError, ModelError
from despam.message import parse
from despam.models.vectors import read_vectors, read_vocabulary, vector_messages
from tests.models.examples import examples, trained

# Stemmed again, "advertis" and "agre" would become "adverti" and "agr".
STEMS = ["advertis", "httpaddr", "dollarnumb", "agre", "lunch", "emailaddr", "number"]


@pytest.fixture
def vocabulary(tmp_path):
    path = tmp_path / "vocab.txt"
    path.write_text("".join(f"{index}\t{stem}\n" for index, stem in enumerate(STEMS, 1)))
    return path


@pytest.fixture
def vectors():
    matrix = np.random.default_rng(0).random((200, len(STEMS))) < 0.4
    return matrix, matrix[:, :3].sum(axis=1) > matrix[:, 3:5].sum(axis=1)


def test_the_recipe_s_normalisation():
    text = "<p>A visitor's Costs:</p> $100, 20 at https://x.example/a?b=1 or me@example.org"
    model = trained("svm", ([parse(text), parse("")], np.array([True, False])), min_count=1)
    stems = "at cost dollarnumb emailaddr httpaddr number or visitor"
    assert model.vocabulary() == stems.split()


@pytest.mark.parametrize(
    ("settings", "reference"),
    [({}, LinearSVC(C=0.1)), ({"kernel": "rbf", "gamma": 0.3}, SVC(C=10, gamma=0.3))],
)
def test_vectors_score_as_scikit_learn_s_margins_times_a_slope(
    vocabulary, vectors, settings, reference
):
    matrix, is_spam = vectors
    messages = vector_messages(matrix, vocabulary)
    model = trained("svm", (messages, is_spam), vocabulary=vocabulary, **settings)
    scores, margins = model.score(messages), reference.fit(*vectors).decision_function(matrix)
    slope = scores @ margins / (margins @ margins)
    assert slope > 1
    assert_allclose(scores / slope, margins, atol=1e-3)


def test_a_model_of_vectors_reads_raw_mail(vocabulary, vectors):
    matrix, is_spam = vectors
    model = trained("svm", (vector_messages(matrix, vocabulary), is_spam), vocabulary=vocabulary)
    mail = parse(b"Subject: Advertising\n\nOnly $20 at http://shop.example/now")
    assert model.score([mail])[0] > 0 > model.score([parse("Agreed, lunch!")])[0]
    assert {clue[:2] for clue in model.explain(mail)} == {
        ("subject", "Advertising"),
        ("text", "$20"),
        ("text", "http://shop.example/now"),
    }


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_clue_is_what_the_score_loses_without_the_word(kernel):
    model = trained("svm", kernel=kernel)
    whole, without = model.score([parse("prize for lunch"), parse("for lunch")])
    clues = {clue.text: clue.weight for clue in model.explain(parse("prize for lunch"))}
    assert clues["prize"] == pytest.approx(whole - without)


def test_a_link_amid_chinese_is_quoted_alone(vocabulary, vectors):
    model = trained(
        "svm", (vector_messages(vectors[0], vocabulary), vectors[1]), vocabulary=vocabulary
    )
    assert [clue.text for clue in model.explain(parse("请点击http://a.example/b领取"))] == [
        "http://a.example/b"
    ]


def test_probabilities_admit_noisy_labels():
    messages, is_spam = examples(900)
    is_spam ^= np.random.default_rng(0).random(900) < 0.2
    scores = trained("svm", (messages, is_spam)).score(messages)
    assert np.mean(1 / (1 + np.exp(-abs(scores)))) == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("names", [("X", "y"), ("Xtest", "ytest")])
@pytest.mark.parametrize("form", [np.asarray, csc_matrix])
def test_reads_matlab_files(tmp_path, vectors, names, form):
    matrix, is_spam = vectors
    savemat(tmp_path / "a.mat", {names[0]: form(matrix * 1.0), names[1]: is_spam[:, None] * 1})
    for found, written in zip(read_vectors(tmp_path / "a.mat"), vectors, strict=True):
        assert_array_equal(found, written)


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"A": [[1]]}, "X and y"),
        ({"X": [[1], [0]], "y": [1]}, "a row of numbers for each"),
        ({"X": [[1], [0]], "y": [1, 2]}, "1 for spam"),
    ],
)
def test_refuses_other_matrices(tmp_path, variables, complaint):
    savemat(tmp_path / "a.mat", variables)
    with pytest.raises(CorpusError, match=f"a.mat.*{complaint}"):
        read_vectors(tmp_path / "a.mat")


def test_refuses_a_cut_matlab_file(tmp_path, vectors):
    path = tmp_path / "a.mat"
    savemat(path, {"X": vectors[0], "y": vectors[1]}, do_compression=True)
    whole = path.read_bytes()
    for length in range(0, len(whole) - 10, 13):
        path.write_bytes(whole[:length])
        with pytest.raises(CorpusError, match=r"a\.mat"):
            read_vectors(path)


@pytest.mark.parametrize("content", ["\ufeff2\tB\r\n\r\n1 a\r\n", "a\nb\n"])
def test_reads_vocabularies_as_they_are_saved(vocabulary, content):
    vocabulary.write_bytes(content.encode())
    assert read_vocabulary(vocabulary) == ["a", "b"]


@pytest.mark.parametrize("content", [b"", b"0\ta\n1\tb", b"1\ta\n2\ta", b"1\ta b", b"1\t\xff"])
def test_refuses_a_bad_vocabulary(vocabulary, content):
    vocabulary.write_bytes(content)
    with pytest.raises(CorpusError, match=r"vocab\.txt"):
        read_vocabulary(vocabulary)


def test_refuses_a_vocabulary_that_does_not_fit(vocabulary):
    with pytest.raises(CorpusError, match=r"3 columns, but .* has 7 words"):
        vector_messages(np.ones((1, 3), bool), vocabulary)
    with pytest.raises(ModelError, match="no word of"):
        trained("svm", examples(language="Thai"), vocabulary=vocabulary)
