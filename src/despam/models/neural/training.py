"""The one training loop of the four networks."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from despam.errors import ModelError
from despam.models.base import IsSpam, Model, Scores
from despam.models.neural.batches import Sequences
from despam.models.neural.networks import Cnn, Dense, Recurrent
from despam.models.neural.optimisers import Optimiser, adam, falling, rmsprop
from despam.models.recipes import NetworkSettings
from despam.models.word_model import Indices

Measures = dict[str, float]
Weights = dict[str, NDArray[Any]]


class Part(NamedTuple):
    sequences: Sequences
    is_spam: IsSpam


@contextmanager
def training_session(settings: NetworkSettings) -> Iterator[torch.device]:
    """Seed PyTorch and yield the device. The caller's random state and threads come back after."""
    device = _device(settings.device)
    threads = torch.get_num_threads()
    # Steps this small gain little from more threads, and lose tenfold when the cores are busy.
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(
            [] if device.type == "cpu" else [device], device_type=device.type
        ):
            torch.manual_seed(settings.seed)
            yield device
    finally:
        torch.set_num_threads(threads)


def train(
    model: Model, frozen: Scores | None, training: Part, validation: Part, device: torch.device
) -> tuple[Weights, list[Measures]]:
    """The trained weights of the model's network, and the measures of each epoch."""
    settings: NetworkSettings = model.settings
    network = _network(model, frozen).to(device)
    steps = settings.epochs * math.ceil(len(training.is_spam) / settings.batch_size)
    rate = settings.learning_rate
    rates = repeat(rate) if settings.patience else falling(rate, steps)
    descend = (rmsprop if isinstance(network, Recurrent) else adam)(network, rates)
    class_weights = np.ones(2)
    if settings.class_weights:
        class_weights = len(training.is_spam) / (2 * np.bincount(training.is_spam))
        model.on_progress("Class weights: ham {:.4f}, spam {:.4f}".format(*class_weights))
    random = np.random.default_rng(settings.seed)
    stops_early = settings.patience and len(validation.is_spam)
    history: list[Measures] = []
    best_epoch, best_loss, best_weights = 0, np.inf, {}
    for epoch in range(1, settings.epochs + 1):
        batches = training.sequences.training_batches(settings.batch_size, random)
        measures = _train_epoch(network, descend, training, batches, class_weights)
        measures |= _validate(network, validation)
        history.append(measures)
        summary = "  ".join(f"{name} {value:.4f}" for name, value in measures.items())
        model.on_progress(f"Epoch {epoch}/{settings.epochs}: {summary}")
        if not stops_early or measures["val_loss"] < best_loss:
            best_epoch, best_weights = epoch, _weights(network)
            best_loss = measures.get("val_loss", np.inf)
        elif epoch - best_epoch == settings.patience:
            break
    if best_epoch < len(history):
        model.on_progress(f"Restored the weights of epoch {best_epoch}, the best on validation")
    return best_weights, history


def _device(name: str) -> torch.device:
    is_present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if name == "auto":
        name = next(name for name, check in is_present.items() if check())
    elif not is_present[name]():
        raise ModelError(f"PyTorch finds no {name} device here; choose the device cpu or auto")
    return torch.device(name)


def _network(model: Model, frozen: Scores | None) -> nn.Module:
    if frozen is not None:
        return Cnn(torch.tensor(frozen, dtype=torch.float32), model.settings)
    if model.name == "dense":
        return Dense(len(model.vocabulary()), model.settings)
    return Recurrent(len(model.vocabulary()), model.settings, is_lstm=model.name == "lstm")


def _train_epoch(
    network: nn.Module,
    descend: Optimiser,
    part: Part,
    batches: list[Indices],
    class_weights: Scores,
) -> Measures:
    network.train()
    weights = class_weights[part.is_spam.astype(int)]
    targets = np.stack([part.is_spam, weights]).astype(np.float32)
    scores = []
    for rows in batches:
        batch_scores = _forward(network, part, rows)
        labels, batch_weights = torch.from_numpy(targets[:, rows]).to(batch_scores.device)
        descend(binary_cross_entropy_with_logits(batch_scores, labels, batch_weights))
        scores.append(batch_scores.detach())
    order = np.concatenate(batches)
    return _measures(scores, part.is_spam[order], weights[order])


@torch.no_grad()
def _validate(network: nn.Module, part: Part) -> Measures:
    network.eval()
    if not (batches := list(part.sequences.scoring_batches())):
        return {}
    scores = [_forward(network, part, rows) for rows in batches]
    measures = _measures(scores, part.is_spam[np.concatenate(batches)])
    return {f"val_{name}": value for name, value in measures.items()}


def _forward(network: nn.Module, part: Part, rows: Indices) -> Tensor:
    device = next(network.parameters()).device
    batch = (torch.from_numpy(array).to(device) for array in part.sequences.padded(rows))
    scores: Tensor = network(*batch)
    return scores


def _measures(batches: list[Tensor], is_spam: IsSpam, weights: Scores | None = None) -> Measures:
    scores = torch.cat(batches).cpu().numpy().astype(np.float64)
    if not np.isfinite(scores).all():
        raise ModelError("training diverged; lower learning_rate")
    is_flagged = scores > 0
    caught = np.sum(is_flagged & is_spam)
    losses = np.logaddexp(0, np.where(is_spam, -scores, scores))
    return {
        "loss": float(np.average(losses, weights=weights)),
        "accuracy": float(np.mean(is_flagged == is_spam)),
        "precision": float(caught / max(1, is_flagged.sum())),
        "recall": float(caught / max(1, is_spam.sum())),
    }


def _weights(network: nn.Module) -> Weights:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
