"""Stochastic gradient descent, plain or with rollback, and Adam. Each run shuffles the points for each epoch."""

from collections.abc import Iterable
from itertools import count

import torch
from torch import Tensor

from lemmacheck.numerics.training.ensemble import Ensemble, slices
from lemmacheck.numerics.training.launching import compiled_epoch, has_twin, shuffled
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.randomness import Streams

LEAST_RATE = 1e-10


def _batches(x: Tensor, y: Tensor, orders: Tensor, batch: int) -> Iterable[tuple[Tensor, Tensor]]:
    for start in range(0, orders.shape[1], batch):
        chosen = orders[:, start : start + batch] if batch < len(x) else slice(None)
        yield x[chosen], y[chosen]


def epoch(
    model: Ensemble, x: Tensor, y: Tensor, orders: Tensor, rates: Tensor, batch: int, loss: str, running: bool = False
) -> Tensor:
    """One pass of SGD, in place. Returns each run's loss on all the points after it, or its running loss.

    That is the mean over the points of the loss that each had just before its own step.
    """
    total = torch.zeros_like(rates)
    for inputs, wanted in _batches(x, y, orders, batch):
        losses, gradient = model.gradient(model.weights, inputs, wanted, loss)
        model.weights.data -= rates[:, None] * gradient
        total += losses * inputs.shape[-2]
    return total / len(x) if running else model.losses(x, y, loss)


def _groups(model: Ensemble, points: int, batch: int) -> Iterable[slice]:
    # An order costs memory but little cache, so it counts for a quarter.
    return slices(len(model), points // 4 + batch * sum(model.architecture.widths), model.weights.device)


@torch.no_grad()
def sgd(model: Ensemble, x: Tensor, y: Tensor, protocol: Protocol, streams: Streams) -> None:
    """Trains in place.

    With rollback, an epoch that does not lower the loss is undone, and repeated at a tenth of the rate. At the least
    rate an unchanged loss is accepted, and a greater one ends the run.
    """
    batch = min(protocol.batch or len(x), len(x))
    one_pass = compiled_epoch if has_twin(model, batch) else epoch
    running = protocol.monitor == "running"
    for group in _groups(model, len(x), batch if one_pass is epoch else 1):
        whole, own = model.select(group), streams[group]
        rates = x.new_full((len(whole),), protocol.rate)
        left = torch.full_like(rates, protocol.epochs, dtype=torch.int64)
        if running:
            best = torch.full_like(rates, torch.inf)
        else:
            # A pass over no points, so that the first loss is rounded like those that it is compared with.
            best = one_pass(whole, x, y, x.new_empty(len(whole), 0, dtype=torch.int32), rates, batch, protocol.loss)
        for attempt in count():
            if not len(runs := left.nonzero()[:, 0]):
                break
            part, rate, before = whole.select(runs), rates[runs], best[runs]
            orders = shuffled(own[runs.cpu().numpy()].branch(f"epoch {attempt}"), len(x), x.device)
            after = one_pass(part, x, y, orders, rate, batch, protocol.loss, running)
            # Repeated division leaves the rate a little off its decimal.
            is_least = rate < 1.001 * LEAST_RATE
            kept = (after < before) | (is_least & (after == before)) | (not protocol.rollback)
            whole.weights[runs] = torch.where(kept[:, None], part.weights, whole.weights[runs])
            best[runs] = torch.where(kept, after, before)
            rates[runs] = torch.where(kept, rate, (rate / 10).clamp(min=LEAST_RATE))
            left[runs] = torch.where(kept, left[runs] - 1, torch.where(is_least, 0, left[runs]))


@torch.no_grad()
def adam(model: Ensemble, x: Tensor, y: Tensor, protocol: Protocol, streams: Streams) -> None:
    """Trains in place. Adam treats each weight by itself, so the runs stay independent."""
    batch = min(protocol.batch or len(x), len(x))
    for group in _groups(model, len(x), batch):
        part = model.select(group)
        optimiser = torch.optim.Adam([part.weights], lr=protocol.rate, fused=True)
        for k in range(protocol.epochs):
            orders = shuffled(streams[group].branch(f"epoch {k}"), len(x), x.device)
            for inputs, wanted in _batches(x, y, orders, batch):
                part.weights.grad = part.gradient(part.weights, inputs, wanted, protocol.loss)[1]
                optimiser.step()
