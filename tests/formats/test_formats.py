"""Files that each release wrote, from model-written messages. Never rewrite them: add a folder."""

import json
import shutil
from pathlib import Path

import pytest

from despam import SpamFilter

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
MODELS = [model for release in RELEASES for model in sorted(release.glob("*.model"))]


def expected(release, name):
    record = json.loads((release / "expected.json").read_text("utf-8"))
    messages = [*record["texts"], record["mail"].encode()]
    return messages, pytest.approx(record["scores"][name], abs=1e-4)


def scores(spam_filter, messages):
    return [verdict.score for verdict in spam_filter.check_many(messages)]


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@pytest.mark.parametrize("file", ["store.db", "export.jsonl"])
def test_a_store_opens_whole(despam, store_path, release, file):
    if file == "store.db":
        store_path.parent.mkdir()
        shutil.copy(release / file, store_path)
    else:
        despam("import", release / file)
    with SpamFilter(starter=False) as site:
        ann = site.for_user("ann")
        messages, of_site = expected(release, "site")
        assert scores(site, messages) == of_site
        assert scores(ann, messages) == expected(release, "ann")[1]
        assert site.rules() == {"offers.example": "block"}
        assert len(site.examples()) == 24
        assert ann.forget_many(messages) == 2
        assert scores(ann, messages) == of_site


@pytest.mark.parametrize("model", MODELS, ids=lambda model: f"{model.parent.name}/{model.stem}")
def test_a_model_file_gives_the_same_scores(model):
    messages, of_model = expected(model.parent, model.stem)
    assert scores(SpamFilter(model=model), messages) == of_model
