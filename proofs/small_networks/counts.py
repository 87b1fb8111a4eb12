"""Each printed count out of 10 against many seeds, and the errors at and between the training points."""

from collections.abc import Iterator
from dataclasses import replace

from lemmacheck.proofs.small_networks.setups import BEST, OTHERS, SECONDS, SEEDS, SETUPS, Setup, one, success, under
from lemmacheck.verify import Claim

_MORE_SEEDS = {"1a": 20_000}  # its rate lies near the edge of what the printed count allows
_NOT_REPRODUCED = {
    "6b": "Our test of success does not reproduce this count. The paper says here that no run reached the exact "
    "values, which may be a stricter test than it applies elsewhere."
}


def _as_printed(setup: Setup, method: str = "") -> str:
    if setup.printed is None:
        return f"P[{success(method)}] <= 0.05"
    return f"compatible({setup.printed}, 10, {success(method)})"


def _count(setup: Setup) -> Claim:
    doubt = _NOT_REPRODUCED.get(setup.name)
    return Claim(
        setup.name,
        title=f"Experiment {setup.name}: {setup.title}",
        source=setup.source,
        statement="Training fails." if setup.printed is None else f"Training succeeds in {setup.printed} runs of 10.",
        note=doubt or f"It is measured with {BEST.title}.",
        weight="ours" if doubt else None,
        show=_as_printed(setup),
        experiment=replace(one(setup, curves=True), seeds=_MORE_SEEDS.get(setup.name, SEEDS)),
        expect="contradicted" if doubt else "supported",
        timeout=SECONDS,
    )


def claims() -> Iterator[Claim]:
    yield from map(_count, SETUPS.values())
    yield Claim(
        "between",
        title="In every experiment, the error between the training points is like that at them",
        source="The introduction to the experiments",
        note='The paper calls the two "interpolation" and "approximation", and finds them close.',
        show=" and ".join(
            f"median(between_mae({setup.method})/train_mae({setup.method})) <= 1.1" for setup in SETUPS.values()
        ),
        experiment=under(BEST, *SETUPS),
        timeout=SECONDS,
    )
    for reading in OTHERS:
        yield Claim(
            f"all-{reading.name}",
            title=f"Another reading: all eleven results with {reading.title}",
            note="This reading of ours fits fewer of the printed counts.",
            weight="ours",
            show=" and ".join(_as_printed(setup, setup.method) for setup in SETUPS.values()),
            experiment=under(reading, *SETUPS),
            expect="contradicted",
            timeout=SECONDS,
        )
