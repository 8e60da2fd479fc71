"""Adam and RMSprop.

They call PyTorch's functions, since its optimiser classes import a compiler: that takes longer
than training most of these networks.
"""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.optim.adam import adam as adam_step
from torch.optim.rmsprop import rmsprop as rmsprop_step

Optimiser = Callable[[Tensor], None]  # Takes one step down a loss.

_EPSILON = 1e-7


def falling(learning_rate: float, steps: int) -> Iterator[float]:
    """A rate that falls evenly to zero, so that the result does not hang on the last batches."""
    return (learning_rate * (1 - step / steps) for step in range(steps))


def adam(module: nn.Module, learning_rates: Iterator[float]) -> Optimiser:
    weights, squares, steps = _start(module)
    means = list(map(torch.zeros_like, weights))

    @torch.no_grad()
    def descend(loss: Tensor) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, weights)]
        adam_step(
            *(weights, gradients, means, squares, [], steps),
            lr=next(learning_rates),
            beta1=0.9,
            beta2=0.999,
            eps=_EPSILON,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
            fused=True,
        )

    return descend


def rmsprop(module: nn.Module, learning_rates: Iterator[float]) -> Optimiser:
    weights, squares, steps = _start(module)

    @torch.no_grad()
    def descend(loss: Tensor) -> None:
        rmsprop_step(
            *(weights, list(torch.autograd.grad(loss, weights)), squares, [], [], steps),
            lr=next(learning_rates),
            alpha=0.9,
            eps=_EPSILON,
            weight_decay=0,
            momentum=0,
            centered=False,
        )

    return descend


def _start(module: nn.Module) -> tuple[list[Tensor], list[Tensor], list[Tensor]]:
    """The weights to train, with a mean squared gradient and a count of steps for each."""
    weights: list[Tensor] = [weight for weight in module.parameters() if weight.requires_grad]
    squares = [torch.zeros_like(weight) for weight in weights]
    return weights, squares, [weight.new_zeros(()) for weight in weights]
