"""Why runs fail: the start, the activation, the initialiser or the optimiser."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmacheck.numerics.training.architecture import parse_architecture
from lemmacheck.numerics.training.devices import require_training
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.proofs.small_networks.setups import BEST, SECONDS, SEEDS, SETUPS, one, success, under
from lemmacheck.verify import Claim, Experiment


def _dead_halves(models: Any) -> Any:
    """With no biases a ReLU network is linear on each half-line, so it is dead there if it is 0 at one point."""
    return (models.predict([-1.0, 1.0])[:, :, 0] == 0).sum(axis=1)


def starts(seeds: range, device: str, model: str, initialiser: str) -> dict[str, Any]:
    require_training()
    from lemmacheck.numerics.training.runs import train

    protocol = Protocol(optimiser="sgd", epochs=0, initialiser=initialiser)
    models = train(model, [-1.0, 1.0], [1.0, 1.0], protocol, runs=seeds, device=device)
    return {"dead": _dead_halves(models), "device": models.weights.device.type}


def one_start_twice(seeds: range, device: str) -> dict[str, Any]:
    """Experiment 4 from the same weights, with the points shuffled in two independent ways."""
    require_training()
    from lemmacheck.numerics.training import runs
    from lemmacheck.numerics.training.randomness import Streams

    keys, streams = SETUPS["4"].keys, Streams.of(0, seeds)
    architecture, protocol = parse_architecture(keys["model"]), Protocol(**BEST.protocol)
    points, tests = (np.linspace(-1, 1, count) for count in (keys["points"], 2 * keys["points"] - 1))
    x, y = runs.as_data(architecture, points, np.abs(points), device, protocol.precision)
    found: dict[str, Any] = {"device": x.device.type}
    limit = np.abs(np.abs(tests) - np.median(np.abs(tests))).mean() / 4
    for name, shuffles in (("first", streams), ("second", streams.branch("again"))):
        models = runs.initial(architecture, x, y, protocol, streams)
        found["dead"] = _dead_halves(models)
        runs.optimise(models, x, y, protocol, shuffles)
        found[name] = np.abs(models.predict(tests)[:, :, 0] - np.abs(tests)).mean(axis=1) < limit
    return found


def _relu() -> Iterator[Claim]:
    twice = Experiment(trial=one_start_twice, seeds=SEEDS, protocol={"set-up": "4", **BEST.protocol})
    yield Claim(
        "s3-failures",
        title="Nearly all runs of experiment 4 succeed, or stop at the errors 1/6 and 1/4",
        show=f"P[{success()} or abs(mae - 1/6) < 0.005 or abs(mae - 1/4) < 0.005] >= 0.9",
        experiment=one(SETUPS["4"]),
        timeout=SECONDS,
    )
    yield Claim(
        "s4",
        title="The initial weights decide most outcomes of experiment 4",
        source="Experiments 4 and 5",
        statement="The failures are due to the random initial weights.",
        note="Each start is trained twice, with different shuffles; first and second are 1 for a success. If the start "
        "did not matter, they would agree about half the time.",
        show="P[first == second] >= 0.85",
        experiment=twice,
        timeout=SECONDS,
    )
    yield Claim(
        "s4-dead-half",
        title="A start that is dead on one half is not a certain failure",
        note="The biases move. dead is the number of halves on which the untrained network is constant.",
        show="P[dead == 1 and first == 1] >= P[dead == 1]/6",
        experiment=twice,
        timeout=SECONDS,
    )
    deep = {name: SETUPS[name] for name in ("6a", "6b", "6c", "6d")}
    yield Claim(
        "f3-measured",
        title="The initialisers give dead halves as often as f3 says",
        show=" and ".join(f"abs(P[dead({setup.method}) >= 1] - 109/256) <= 0.02" for setup in deep.values()),
        experiment=Experiment(
            trial=starts,
            seeds=40_000,
            methods={
                setup.method: {
                    "model": setup.keys["model"],
                    "initialiser": setup.keys.get("initialiser", Protocol.initialiser),
                }
                for setup in deep.values()
            },
        ),
        timeout=SECONDS,
    )


def _contrasts() -> Iterator[Claim]:
    yield Claim(
        "s5-relu",
        title="On abs, ReLU and tanh networks fail about equally often",
        source="Experiment 5",
        note="The paper counts 4 failures in 10 for ReLU, and 3 for tanh.",
        show=f"abs(mean(piecewise(1, {success('e3')}, 0) - piecewise(1, {success('e4')}, 0))) < 0.15",
        experiment=under(BEST, "3", "4"),
        timeout=SECONDS,
    )
    names = ("6a", "6b", "6c", "6d")
    yield Claim(
        "s5-initialisers",
        title="The four variants of experiment 6 do alike",
        source="Experiment 6",
        note="The paper prints 7, 0, 7 and 3 in 10, and sees a link between architecture and initialiser.",
        show=" and ".join(f"P[{success(SETUPS[name].method)}] in [0.33, 0.68]" for name in names),
        experiment=under(BEST, *names),
        timeout=SECONDS,
    )


def _optimisers() -> Iterator[Claim]:
    for name, show, title in (
        *(
            (name, f"P[{success()}] >= 2/3", "most runs succeed, so the size of the network is no obstacle")
            for name in ("1a", "2", "3")
        ),
        ("1b", f"P[{success()}] <= 0.2", "it fails too"),
    ):
        keys = {key: value for key, value in SETUPS[name].keys.items() if key != "epochs"}
        yield Claim(
            f"f2-marquardt-{name}",
            title=f"Experiment {name} by Levenberg-Marquardt: {title}",
            show=show,
            experiment=Experiment(protocol={"epochs": 100, "bias_deviation": 0.5}, seeds=60, **keys),
            timeout=SECONDS,
        )


def claims() -> Iterator[Claim]:
    yield from (*_relu(), *_contrasts(), *_optimisers())
