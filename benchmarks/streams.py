"""Scores each mail of a stream, then learns it, as a mailbox would."""

import numpy as np

from benchmarks.corpora import Labelled
from despam.message import parse
from despam.models.online.model import OnlineModel
from despam.models.online.starter import Starter


def model_with(starter: Starter | None) -> OnlineModel:
    model = OnlineModel()
    model.starter = starter
    return model


def scores_before_learning(stream: Labelled, starter: Starter | None) -> np.ndarray:
    model, scores = model_with(starter), []
    for raw, is_spam in stream:
        message = parse(raw)
        scores.append(model.score([message])[0])
        model.learn([message], np.array([is_spam]))
    return np.array(scores)
