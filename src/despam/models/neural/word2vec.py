"""word2vec: learns a vector for each word by guessing words from their neighbours.

This is the continuous bag of words with negative sampling. A batch shares its negative words,
which turns most of the work into one matrix product.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from despam.models.base import Scores
from despam.models.neural.optimisers import adam, falling
from despam.models.recipes import CnnSettings
from despam.models.word_model import Encoded, Indices

_WINDOW = 2  # Words each side.
_NEGATIVES = 5  # For each word guessed.
_PRIOR = -math.log(_NEGATIVES)  # Given, or the first hundreds of steps go into learning it.
_SHARED_NEGATIVES = 64
_COMMON_SHARE = 1e-3  # Words commoner than this are guessed less often.
_BATCH = 1024
_EPOCHS = 5
_STEPS = (50, 1000)  # The fewest and the most, whatever the size of the corpus.
_LEARNING_RATE = 0.01


class _Guesser(nn.Module):
    def __init__(self, vocabulary_size: int, size: int) -> None:
        super().__init__()
        self.as_neighbour = nn.Parameter(torch.empty(vocabulary_size, size).uniform_(-0.1, 0.1))
        self.as_guess = nn.Parameter(torch.zeros(vocabulary_size, size))

    def forward(self, neighbours: Tensor, words: Tensor, negatives: Tensor) -> Tensor:
        context = functional.embedding(neighbours, self.as_neighbour).mean(1)
        guesses = functional.embedding(torch.cat([words, negatives]), self.as_guess)
        right, wrong = torch.split(guesses, [len(words), len(negatives)])
        missed = functional.softplus(-(context * right).sum(1) - _PRIOR).mean()
        return missed + _NEGATIVES * functional.softplus(context @ wrong.T + _PRIOR).mean()


def train_word2vec(messages: Encoded, vocabulary_size: int, settings: CnnSettings) -> Scores:
    """A vector for each word but the unknown one, at index 0."""
    random = np.random.default_rng(settings.seed)
    stream = _with_gaps(messages)
    counts = np.bincount(stream, minlength=vocabulary_size)
    counts[0] = 0
    rarity = np.sqrt(_COMMON_SHARE * counts.sum() / counts.clip(1)).clip(max=1) * (counts > 0)
    steps = int(np.clip(_EPOCHS * (counts @ rarity) / _BATCH, *_STEPS))
    places = _sample(rarity[stream], (steps, _BATCH), random)
    negatives = _sample(np.power(counts, 0.75), (steps, _SHARED_NEGATIVES), random)
    offsets = np.delete(np.arange(-_WINDOW, _WINDOW + 1), _WINDOW)

    guesser = _Guesser(vocabulary_size, settings.embedding_size)
    descend = adam(guesser, falling(_LEARNING_RATE, steps))
    for centres, wrong in zip(places, negatives, strict=True):
        batch = stream[centres[:, None] + offsets], stream[centres], wrong
        descend(guesser(*map(torch.from_numpy, batch)))
    return guesser.as_neighbour.detach()[1:].numpy().astype(np.float64)


def _with_gaps(messages: Encoded) -> Indices:
    """The messages end to end, with unknown words around each, so that no window joins two."""
    boundaries = np.append(0, messages.lengths.cumsum())
    return np.insert(messages.indices, np.repeat(boundaries, _WINDOW), 0)


def _sample(weights: Scores, shape: tuple[int, int], random: np.random.Generator) -> Indices:
    counts = random.multinomial(shape[0] * shape[1], weights / weights.sum())
    return random.permutation(np.repeat(np.arange(len(weights)), counts)).reshape(shape)
