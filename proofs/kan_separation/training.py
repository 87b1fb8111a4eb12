"""KANs and ReLU networks with as many weights, trained alike on a radial function under mu.

It lives on the band of Lemma 1 for alpha = 1, from sqrt(d) to 2 sqrt(d). It is either one wide shell, with the profile
of Lemma 2's tent, or the article's hard function on a given number of thin ones.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count, pairwise
from random import Random
from typing import TYPE_CHECKING, Any

from lemmacheck.numerics.bessel.law import BesselLaw
from lemmacheck.numerics.bessel.shells import Shells
from lemmacheck.numerics.training.architecture import Architecture
from lemmacheck.numerics.training.protocol import Protocol

if TYPE_CHECKING:
    from lemmacheck.numerics.samples import Floats

KINDS = ("kan", "shallow", "deep")  # [d, width, 1], and ReLU networks with one and with two hidden layers
INTERVALS = 12
# In units of sqrt(d). mu has no first moment, so on all of R^d nearly every ReLU network has an infinite error.
REACH = 2.5
RATES = (0.01, 0.01, 0.01, 0.001)  # each for a quarter of the training
POINTS, BATCH, FRESH_POINTS = 16_384, 128, 4096


def shell_signs(d: int, shells: int) -> list[int]:
    """The hard function's value on each shell: 0 if the shell is not good, and otherwise a sign drawn once for all."""
    random, good = Random(0), {index for run in Shells(BesselLaw(d), 1, shells).good for index in run}
    return [random.choice((-1, 1)) * (index in good) for index in range(1, shells + 1)]


@lru_cache(maxsize=8)
def shell_data(d: int, points: int, seed: int, shells: int = 0) -> "tuple[Floats, Floats]":
    """Draws of mu, given that |x| <= REACH*sqrt(d), and the hard function at them, or the tent if `shells` is 0."""
    import numpy as np

    x = BesselLaw(d).sample(points + points // 4 + 64, seed)
    radii = ((x**2).sum(axis=1) / d) ** 0.5
    kept = (radii <= REACH).nonzero()[0][:points]
    if shells:
        indices = np.ceil((radii[kept, None] - 1) * shells).clip(0, shells + 1).astype(int)
        return x[kept], np.array([0.0, *shell_signs(d, shells), 0.0])[indices]
    return x[kept], (1 - 2 * abs(radii[kept, None] - 1.5)).clip(min=0)


def architecture(kind: str, d: int, width: int, intervals: int = INTERVALS) -> Architecture:
    """A ReLU network is the narrowest with no fewer weights than the KAN of that width."""
    if kind == "kan":
        return Architecture("kan", (d, width, 1), degree=1, grid=intervals)
    layers, least = KINDS.index(kind), (d + 1) * width * (intervals + 1)
    shapes = ((d, *[units] * layers, 1) for units in count(1))
    widths = next(shape for shape in shapes if sum((a + 1) * b for a, b in pairwise(shape)) >= least)
    return Architecture("mlp", widths, ("relu",) * layers)


def trial(
    seeds: Sequence[int],
    device: str,
    kind: str,
    d: int,
    width: int,
    points: int = POINTS,
    batch: int = BATCH,
    epochs: int = 1,
    shells: int = 0,
    intervals: int = INTERVALS,
) -> dict[str, Any]:
    """Each run's error in L2(mu) at fresh points, as a share of the best constant's. `epochs` are for each rate."""
    from lemmacheck.numerics.training.kan import Kan
    from lemmacheck.numerics.training.randomness import Streams
    from lemmacheck.numerics.training.runs import as_data, initial, optimise

    shape, streams = architecture(kind, d, width, intervals), Streams.of(0, seeds)
    x, y = as_data(shape, *shell_data(d, points, 0, shells), device, "single")
    if kind == "kan":
        reach = x.new_tensor(2 * d**0.5)
        model: Any = Kan.on_box(shape, -reach, reach, Protocol(), streams, silu=False)
    else:
        model = initial(shape, x, y, Protocol(initialiser="he-uniform", bias_deviation=0.5), streams)
    for k, rate in enumerate(RATES):
        protocol = Protocol(optimiser="adam", epochs=epochs, batch=batch, rate=rate)
        optimise(model, x, y, protocol, streams.branch(f"rate {k}"))
    fresh, wanted = as_data(shape, *shell_data(d, FRESH_POINTS, 1, shells), device, "single")
    return {"rmse": (model.losses(fresh, wanted) / wanted.var()).sqrt().tolist(), "device": x.device.type}
