import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from despam.corpus import read_corpus
from despam.evaluation.candidates import choose_candidates
from despam.evaluation.comparison import compare
from despam.evaluation.dataset import Dataset
from despam.evaluation.plans import Keep, plan_k_fold

BAYES = ("--model", "bayes")


def untimed(record):
    return {key: value for key, value in record.items() if "second" not in key}


@pytest.fixture
def campaigns(write_corpus, noise):
    """Labels that can be known only by having seen a near copy of the message."""
    texts = [(("spam", "ham")[at % 2], noise()) for at in range(100)]
    return write_corpus((label, f"{text} {end}") for end in "abcd" for label, text in texts)


def test_the_quick_models_stand_beside_two_baselines(records, examples, store_path):
    *models, majority, length = records("evaluate", examples)
    assert [model["model"] for model in models] == ["online", "bayes", "svm"]
    assert (majority["model"], length["model"]) == ("majority class", "length alone")
    assert (majority["accuracy"], majority["f1"], majority["one_minus_roca"]) == (0.65, 0, 50)
    for model in models:
        low, high = model["intervals"]["accuracy"]
        assert majority["accuracy"] < model["accuracy"]
        assert low < model["accuracy"] <= high
        assert sum(model["confusion"].values()) == model["tested"] == 40
    assert sum(models[0]["verdicts"]["ham"].values()) == 26
    assert "verdicts" not in models[1]
    assert not store_path.parent.exists()


@pytest.mark.parametrize("protocol", [(), ("--folds", 3), ("--online",)])
def test_near_duplicates_inflate_a_figure_only_on_request(despam, records, campaigns, protocol):
    command = ("evaluate", campaigns, *BAYES, *protocol)
    assert records(*command)[0]["accuracy"] < 0.65
    assert records(*command, "--keep-duplicates")[0]["accuracy"] > 0.75
    assert "inflates" not in despam(*command).stdout
    assert "inflates" in despam(*command, "--keep-duplicates").stdout


def test_a_test_corpus_loses_what_repeats_the_training_data(records, write_corpus, noise):
    rows = [(label, noise()) for label in ("spam", "ham") * 15]
    near = [(label, f"{text} again") for label, text in rows[:4]]
    test = write_corpus(rows[16:] + near + rows[-2:], "test.csv")
    command = ("evaluate", write_corpus(rows[:20]), "--test", test, *BAYES)
    options = [(), ("--keep-near-duplicates",), ("--keep-duplicates",)]
    assert [records(*command, *option)[0]["tested"] for option in options] == [10, 14, 20]


def test_length_alone_shows_an_easy_corpus(records, write_corpus, noise):
    rows = [row for _ in range(30) for row in (("spam", noise() + noise()), ("ham", noise()))]
    assert records("evaluate", write_corpus(rows), *BAYES)[-1]["f1"] == 1


def test_a_seed_repeats_a_run_and_repeats_take_the_next_seeds(records, examples):
    def run(*options):
        return untimed(records("evaluate", examples, *BAYES, *options)[0])

    first, second = run("--seed", 3), run("--seed", 4)
    assert first == run("--seed", 3) != second
    spread = run("--seed", 3, "--repeats", 2)["over_splits"]["log_loss"]
    assert spread["mean"] == pytest.approx((first["log_loss"] + second["log_loss"]) / 2)


def test_an_executor_changes_no_score(examples):
    plan = plan_k_fold(Dataset.of(read_corpus(examples)), Keep.NONE, folds=2, seed=0)
    candidates = choose_candidates(["online", "bayes", "svm"], {})
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        pooled = compare(candidates, plan, explain=True, executor=pool)
    for here, there in zip(compare(candidates, plan, explain=True), pooled, strict=True):
        assert np.array_equal(here.scores, there.scores)
        assert (here.words, here.spammiest_hams) == (there.words, there.spammiest_hams)


def test_an_option_goes_to_the_models_that_have_it(records, examples):
    command = ("evaluate", examples, *BAYES, "--model", "svm")
    plain, changed = records(*command), records(*command, "--pseudocount", 5)
    assert plain[0]["log_loss"] != changed[0]["log_loss"]
    assert untimed(plain[1]) == untimed(changed[1])


def test_explain_lists_the_mistakes_with_their_words(records, examples):
    bayes = records("evaluate", examples, *BAYES, "--folds", 3, "--explain")[0]
    scores = [ham["score"] for ham in bayes["spammiest_hams"]]
    assert scores == sorted(scores, reverse=True)
    missed = bayes["hammiest_spams"][0]
    assert missed["is_spam"]
    assert missed["score"] < 0
    assert all(clue["text"] in missed["text"] for clue in missed["clues"])
    assert bayes["words"]["http"] > 0 > bayes["words"]["the"]


def test_online_warns_of_data_sorted_by_label(despam, write_corpus, noise):
    corpus = write_corpus((label, noise()) for label in ["spam"] * 5 + ["ham"] * 5)
    assert "sorted by label" in despam("evaluate", corpus, *BAYES, "--online").stdout


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--model svm --model bayes --epochs 3", "--epochs is not an option of svm or bayes"),
        ("--model svm --model dense --dropout 2", "dropout must be below 1"),
        ("--model svm --model nonesuch", "neither a model file nor a model"),
        ("--model svm --online", "svm cannot learn a message at a time"),
        ("--model svm --folds 3 --test-size 0.5", "choose one"),
        ("--model svm --test-size nan", "between 0 and 1"),
        ("--model svm --folds 100", "too few messages to split"),
        ("--model svm --report nowhere/report.html", "cannot write"),
    ],
)
def test_a_mistake_is_named_before_any_training(despam, examples, options, problem):
    result = despam("evaluate", examples, *options.split(), code=2)
    assert problem in result.stderr
    assert "svm:" not in result.stderr


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([("ham", "see you soon"), ("ham", "thank you")], "0 spam and 2 ham"),
        ([("ham", "see you soon"), ("spam", "cheap loans")], "too few messages"),
        ([("ham", "see you soon"), ("spam", "cheap loans")] * 9, "--keep-duplicates"),
    ],
)
def test_data_that_cannot_be_split_is_refused(despam, write_corpus, rows, problem):
    assert problem in despam("evaluate", write_corpus(rows), code=2).stderr


def test_plain_output_loads_no_heavy_library(examples):
    script = (
        "import sys; from despam.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "assert not {'matplotlib', 'sklearn', 'scipy', 'torch'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "evaluate", examples, *BAYES]
    assert b"majority class" in subprocess.run(command, capture_output=True, check=True).stdout
