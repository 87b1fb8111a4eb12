"""What the paper says of the fitted curves: where they follow the target, and where they miss it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from lemmacheck.numerics.training.devices import require_training
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.proofs.small_networks.setups import BEST, SECONDS, SEEDS, SETUPS, protocol_of, success, under
from lemmacheck.verify import Claim, Experiment

_TARGETS = {"1b": (np.sin, 10), "3": (np.abs, 1), "4": (np.abs, 1)}  # each on the interval from -reach to reach


def local_errors(seeds: range, device: str, name: str) -> dict[str, Any]:
    """Mean errors on the whole interval, on its middle quarter and on the rest, and the errors at two points."""
    require_training()
    from lemmacheck.numerics.training.runs import train

    setup, (target, reach) = SETUPS[name], _TARGETS[name]
    x, tests = (np.linspace(-reach, reach, count) for count in (setup.keys["points"], 2 * setup.keys["points"] - 1))
    models = train(setup.keys["model"], x, target(x), Protocol(**protocol_of(setup)), runs=seeds, device=device)
    wanted, is_central = target(tests), np.abs(tests) <= reach / 4
    errors = np.abs(models.predict(tests)[:, :, 0] - wanted)
    return {
        "mae": errors.mean(axis=1),
        "relative_mae": errors.mean(axis=1) / np.abs(wanted - np.median(wanted)).mean(),
        "middle_mae": errors[:, is_central].mean(axis=1),
        "outer_mae": errors[:, ~is_central].mean(axis=1),
        "at_zero": errors[:, len(tests) // 2],
        "at_left_end": errors[:, 0],
        "device": models.weights.device.type,
    }


def _locally(name: str) -> Experiment:
    protocol = {"set-up": name, **protocol_of(SETUPS[name])}
    return Experiment(trial=partial(local_errors, name=name), seeds=SEEDS, protocol=protocol)


def claims() -> Iterator[Claim]:
    yield Claim(
        "1b-middle",
        title="Experiment 1b: most networks follow sin on [-2.5, 2.5], and miss it outside",
        source="Experiment 1, with figure 3",
        note="The paper shows one such run. Here the mean error on [-2.5, 2.5] must be under half of that on the rest.",
        show="P[middle_mae < outer_mae/2] > 1/2",
        experiment=_locally("1b"),
        timeout=SECONDS,
    )
    yield Claim(
        "3-near-zero",
        title="Experiment 3: the tanh networks that fit abs miss it near 0",
        source="Experiment 3",
        show=f"P[{success()} and at_zero > max(0.05, 3*mae)] > 0.75*P[{success()}]",
        experiment=_locally("3"),
        timeout=SECONDS,
    )
    yield Claim(
        "s3-trained",
        title="Experiment 4: most ReLU networks that fit abs still miss it near 0",
        source="Experiment 4",
        show=f"P[{success()} and at_zero > max(0.005, 3*mae)] > P[{success()}]/2",
        experiment=_locally("4"),
        timeout=SECONDS,
    )
    yield Claim(
        "4-left-end",
        title="Experiment 4: some ReLU networks miss abs near -1",
        source="Experiment 4, with figure 7",
        show="P[at_left_end > 0.1] > 0.1",
        experiment=_locally("4"),
        timeout=SECONDS,
    )
    yield Claim(
        "4-closer",
        title="Where they succeed, the ReLU networks fit abs better than the tanh networks do",
        source="Experiment 5, on figures 14 and 15",
        note="The best third of the runs of each kind are successful ones.",
        show="quantile(mae(e4), 0.33) < quantile(mae(e3), 0.33)/10",
        experiment=under(BEST, "3", "4"),
        timeout=SECONDS,
    )
