"""One network with as small a largest error as can be found, with no settings to choose.

Many starts race, and the worse half is dropped again and again. Then units are moved to where the error is, and
last the points are weighted by Lawson's rule, which leads from least squares to the least largest error.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lemmacheck.numerics.training import placing
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.ensemble import Ensemble
from lemmacheck.numerics.training.lbfgs import lbfgs
from lemmacheck.numerics.training.marquardt import marquardt
from lemmacheck.numerics.training.mlp import Mlp
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.randomness import Streams
from lemmacheck.numerics.training.runs import initial

Data = tuple[Tensor, Tensor]
_EXACT = 1e-12  # as a share of the target's size
_GOOD, _MOST_SEARCHES = 4e-5, 4
_MOST_FOR_MARQUARDT = 1500  # parameters
_RACE_WORK = 6e7  # operations in one step of all the starts
_MOST_STARTS, _FIRST_STEPS, _RENEWALS, _LAWSON_ROUNDS = 32, 20, 6, 30


class Teacher(NamedTuple):
    """The target. Points are rows, in double precision and on the device that is to be used."""

    sample: Callable[[int], Data]  # about that many points, spread over the domain and its boundary, and their values
    answer: Callable[[Tensor], Data]  # those of the points that are in the domain, and their values
    has_time: Callable[[], bool]  # once it is false, the best network so far is returned


def _trained(model: Ensemble, data: Data, steps: int, teacher: Teacher, emphasis: Tensor | None = None) -> Ensemble:
    damping = torch.full_like(model.weights[:, 0], 1e-6)
    for _ in range(0, steps, 5):
        if not teacher.has_time():
            break
        if model.weights.shape[1] > _MOST_FOR_MARQUARDT:
            lbfgs(model, *data, 100)
        else:
            damping = marquardt(model, *data, 5, damping=damping, emphasis=emphasis)
    return model


def _best(model: Ensemble, data: Data, count: int) -> Ensemble:
    return model.select(model.losses(*data).nan_to_num(torch.inf).argsort(stable=True)[:count])


def _is_exact(model: Ensemble, data: Data) -> bool:
    return bool((model.losses(*data) < _EXACT**2).any())


def _raced(model: Ensemble, data: Data, teacher: Teacher) -> Ensemble:
    steps = _FIRST_STEPS
    while len(model) > 2 and not _is_exact(model, data):
        model, steps = _best(_trained(model, data, steps, teacher), data, len(model) // 2), steps * 3 // 2
    return _best(_trained(model, data, 100, teacher), data, 1)


def _renewed(model: Mlp, data: Data, teacher: Teacher, streams: Streams) -> Ensemble:
    for k in range(_RENEWALS):
        if _is_exact(model, data):
            break
        rivals = model.joined([placing.with_a_unit_moved(model, *data, streams.branch(f"renewal {k}"))])
        model = _best(_trained(_best(_trained(rivals, data, 25, teacher), data, 2), data, 40, teacher), data, 1)
    return model


def _searched(architecture: Architecture, data: Data, teacher: Teacher, streams: Streams) -> Ensemble:
    model = initial(architecture, *data, Protocol(bias_deviation=0.3), streams)
    if isinstance(model, Mlp):
        placing.spread_units(model, *data, streams)
    model = _raced(model, data, teacher)
    if isinstance(model, Mlp) and architecture.activations and len(streams) > 3:
        model = _renewed(model, data, teacher, streams[: len(streams) // 4])
    return model


def _levelled(model: Ensemble, teacher: Teacher, count: int, streams: Streams) -> Ensemble:
    """The points at which the network strays most between the training points join them."""
    (x, y), checks = teacher.sample(2 * count), teacher.sample(max(8 * count, 4000))
    shares, best, least = torch.ones_like(y), model, torch.inf
    for k in range(_LAWSON_ROUNDS):
        probes = checks
        if isinstance(model, Mlp):
            bends = teacher.answer(placing.near_bends(model, x, streams.branch(f"probes {k}")))
            probes = torch.cat([checks[0], bends[0]]), torch.cat([checks[1], bends[1]])
        errors, strays = (model(x)[0] - y).abs(), (model(probes[0])[0] - probes[1]).abs().amax(dim=1)
        if (largest := max(errors.max().item(), strays.max().item())) < least:
            best, least = model.select([0]), largest
        if least < _EXACT or not teacher.has_time():
            break
        shares = shares * (errors / errors.max()).nan_to_num(1) ** 0.7 if k > 1 else shares
        shares = (shares / shares.mean()).clamp(min=1e-3)
        worst = strays.argsort(descending=True, stable=True)[: count // 4 : 4]
        worst = worst[strays[worst] > 1.1 * errors.max()]
        x, y = torch.cat([x, probes[0][worst]]), torch.cat([y, probes[1][worst]])
        shares = torch.cat([shares, torch.ones_like(y[: len(worst)])])
        _trained(model, (x, y), 10 if k > 1 else 20, teacher, shares.sqrt()[None])
    return best


def _standardised(teacher: Teacher, inputs: placing.Scaling, outputs: placing.Scaling) -> Teacher:
    def scaled(data: Data) -> Data:
        return inputs.applied(data[0]), outputs.applied(data[1])

    return teacher._replace(
        sample=lambda count: scaled(teacher.sample(count)), answer=lambda x: scaled(teacher.answer(inputs.undone(x)))
    )


@torch.no_grad()
def fit(architecture: Architecture, teacher: Teacher, seed: int = 0) -> Ensemble:
    """An ensemble of one run. It depends on the seed alone, unless time runs short."""
    if architecture.family == "kan":
        from lemmacheck.numerics.training.kan_fitting import fit_kan

        return fit_kan(architecture, teacher.sample, seed, teacher.has_time)
    x, y = teacher.sample(1000)
    is_mlp = architecture.family == "mlp"
    # An RBF network measures its inputs in its own widths, and would lose its shape if they were stretched.
    inputs, outputs = placing.Scaling.of(x if is_mlp else x.new_tensor([[-1], [1]])), placing.Scaling.of(y)
    teacher = _standardised(teacher, inputs, outputs)
    edges = sum((fan_in + 1) * fan_out for fan_in, fan_out in architecture.layers)
    count = int(np.clip(5 * edges, 128 if architecture.inputs == 1 else 300 * architecture.inputs, 6000))
    data = teacher.sample(max(count, 4 * architecture.widths[1]))
    streams = Streams.of(seed, range(int(np.clip(_RACE_WORK / (count * edges * (edges + 100)), 1, _MOST_STARTS))))
    # The error that is good enough is absolute, unless the target is small.
    good, model = _GOOD / max(1, outputs.radius.max().item()), _searched(architecture, data, teacher, streams)
    for k in range(_MOST_SEARCHES - 1 if len(streams) == _MOST_STARTS else 0):
        if (loss := model.losses(*data).item()) < good**2 or not teacher.has_time():
            break
        other = _searched(architecture, data, teacher, streams.branch(f"search {k}"))
        model = _best(model.joined([other]), data, 1)
        # Two searches that end at the same loss have most likely found the least.
        if abs(other.losses(*data).item() - loss) < 0.01 * loss:
            break
    model = _levelled(model, teacher, count, streams[:1])
    placing.absorb(model, inputs, outputs)
    return model
