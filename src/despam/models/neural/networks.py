"""The networks as PyTorch modules. Each maps a padded batch and its lengths to log-odds."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from despam.models.recipes import CNN_WIDTHS, CnnSettings, DenseSettings, RnnSettings


def _embedding(vocabulary_size: int, size: int) -> nn.Embedding:
    # Small, as in Keras: from PyTorch's unit normal, a rare word stays noise for many epochs.
    vectors = torch.empty(vocabulary_size, size).uniform_(-0.05, 0.05)
    return nn.Embedding(vocabulary_size, size, _weight=vectors)


def _max_over_time(values: Tensor) -> tuple[Tensor, Tensor]:
    """`values.max(1)`, which is several times faster as an image with its channels last."""
    image = values[:, :, None].permute(0, 3, 1, 2)
    maxima, places = functional.max_pool2d(image, (values.shape[1], 1), return_indices=True)
    return maxima.flatten(1), places.flatten(1)


class Dense(nn.Module):
    def __init__(self, vocabulary_size: int, settings: DenseSettings) -> None:
        super().__init__()
        self.embedding = _embedding(vocabulary_size, settings.embedding_size)
        self.hidden = nn.Linear(settings.embedding_size, settings.units)
        self.dropout = nn.Dropout(settings.dropout)
        self.output = nn.Linear(settings.units, 1)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        is_word = torch.arange(words.shape[1], device=words.device) < lengths[:, None]
        with torch.no_grad():
            _, places = _max_over_time(self.embedding(words.where(is_word, words[:, :1])))
        # Looked up again, so that the gradient visits only the numbers that won.
        dimensions = torch.arange(places.shape[1], device=words.device)
        maxima = self.embedding.weight[words.gather(1, places), dimensions]
        scores: Tensor = self.output(self.dropout(self.hidden(maxima).relu()))
        return scores[:, 0]


class Recurrent(nn.Module):
    def __init__(self, vocabulary_size: int, settings: RnnSettings, is_lstm: bool) -> None:
        super().__init__()
        units = settings.units
        self.embedding = _embedding(vocabulary_size, settings.embedding_size)
        self.recurrent = (nn.LSTM if is_lstm else nn.RNN)(settings.embedding_size, units)
        self.output = nn.Linear(units, 1)
        inputs, hidden, input_bias, hidden_bias = (p.data for p in self.recurrent.parameters())
        nn.init.xavier_uniform_(inputs)
        input_bias.zero_()
        hidden_bias.zero_()
        # Both start out remembering, or the first words of a message would not reach its end.
        if is_lstm:
            nn.init.orthogonal_(hidden)
            hidden_bias[units : 2 * units] = 1
        else:
            nn.init.eye_(hidden)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        states, _ = self.recurrent(self.embedding(words.T))
        last = states[lengths - 1, torch.arange(len(words), device=words.device)]
        scores: Tensor = self.output(last)
        return scores[:, 0]


class Cnn(nn.Module):
    def __init__(self, vectors: Tensor, settings: CnnSettings) -> None:
        super().__init__()
        size, features = vectors.shape[1], len(CNN_WIDTHS) * settings.filters
        self.embedding = nn.Embedding(len(vectors), size, _weight=vectors, _freeze=True)
        self.filters = nn.ParameterList(
            torch.empty(size, width, settings.filters).uniform_(-1, 1) / (size * width) ** 0.5
            for width in CNN_WIDTHS
        )
        self.filter_bias = nn.Parameter(torch.zeros(features))
        self.dropout = nn.Dropout(settings.dropout)
        self.word_dropout = settings.word_dropout
        self.output = nn.Linear(features, 2)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        if self.training:
            words = words * (torch.rand(words.shape, device=words.device) >= self.word_dropout)
        # Past a message's end its last window is repeated, which cannot change a maximum.
        starts = torch.arange(words.shape[1], device=words.device).minimum(lengths[:, None] - 1)
        words = functional.pad(words, (0, max(CNN_WIDTHS) - 1))
        distinct, words = torch.unique(words, return_inverse=True)
        places = starts[:, :, None] + torch.arange(max(CNN_WIDTHS), device=words.device)
        windows = words.gather(1, places.flatten(1)).view_as(places)
        vectors = self.embedding(distinct)
        convolve: Callable[..., Tensor] = _ConvolutionMaxima.apply
        maxima = [convolve(filters, vectors, windows) for filters in self.filters]
        features = (torch.cat(maxima, 1) + self.filter_bias).relu()
        logits: Tensor = self.output(self.dropout(features))
        return logits[:, 1] - logits[:, 0]  # The log-odds of a softmax over the two.


class _ConvolutionMaxima(torch.autograd.Function):
    """`conv1d` and then a maximum over time, for a small part of their work.

    Forward, each distinct word meets the filters once, and a window adds up its words' responses.
    Backward, only the window that won has a gradient, and the frozen vectors need none.
    """

    @staticmethod
    def forward(context: Any, filters: Tensor, vectors: Tensor, windows: Tensor) -> Tensor:
        _, width, count = filters.shape
        messages, longest, _ = windows.shape
        windows = windows[:, :, :width]
        responses = (vectors @ filters.flatten(1)).view(-1, count)
        rows = windows * width + torch.arange(width, device=windows.device)
        sums = functional.embedding_bag(rows.flatten(0, 1), responses, mode="sum")
        maxima, starts = _max_over_time(sums.view(messages, longest, count))
        winners = windows.permute(2, 1, 0).gather(1, starts.T.expand(width, -1, -1))
        context.save_for_backward(vectors, winners)
        return maxima

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        vectors, winners = context.saved_tensors
        width, count, _ = winners.shape
        weights = gradients[0].T.repeat(width, 1)
        sums = functional.embedding_bag(
            winners.flatten(0, 1), vectors, mode="sum", per_sample_weights=weights
        )
        return sums.T.reshape(-1, width, count), None, None
