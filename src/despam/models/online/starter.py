"""The trained model that ships in the package: a prior, which examples soon outweigh."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from despam.models.base import Scores
from despam.models.online.features import Features

PATH = Path(__file__).with_name("starter.safetensors")


@dataclass(frozen=True, slots=True)
class Starter:
    def log_odds(self, features: Features) -> Scores:
        return np.zeros(len(features.messages))


@cache
def shipped_starter() -> Starter:
    return Starter()
