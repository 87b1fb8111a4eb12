"""Each printed count out of 10 against 1,000 seeds, and the errors at and between the training points."""

from collections.abc import Iterator

from lemmacheck.proofs.small_networks.setups import (
    READINGS,
    SECONDS,
    SETUPS,
    PaperReading,
    Setup,
    each_reading,
    one,
    success,
    under,
)
from lemmacheck.reports.record import Verdict
from lemmacheck.verify import Claim

_YES: Verdict = "supported"
_NO: Verdict = "contradicted"
_CLOSE: Verdict = "unknown"
# What the default seeds give under each of READINGS, for the gate.
_EXPECTED: dict[str, tuple[Verdict, ...]] = {
    "1a": (_NO, _NO, _NO, _NO),
    "1b": (_YES, _YES, _YES, _YES),
    "2": (_NO, _NO, _NO, _NO),
    "3": (_NO, _NO, _NO, _YES),
    "4": (_NO, _NO, _YES, _YES),
    "6a": (_NO, _NO, _YES, _YES),
    "6b": (_YES, _CLOSE, _NO, _NO),
    "6c": (_NO, _NO, _YES, _YES),
    "6d": (_CLOSE, _YES, _YES, _YES),
    "7": (_NO, _YES, _CLOSE, _CLOSE),
    "8": (_NO, _CLOSE, _YES, _YES),
}
_NOTES = {
    _YES: "Compatible under this reading.",
    _NO: "Not reproduced under this reading.",
    _CLOSE: "The measured rate lies at the edge of what the printed count allows.",
}


def _as_printed(setup: Setup, method: str = "") -> str:
    if setup.printed is None:
        return f"P[{success(method)}] <= 0.05"
    return f"compatible({setup.printed}, 10, {success(method)})"


def _statement(setup: Setup) -> str:
    return "Training fails." if setup.printed is None else f"Training succeeds in {setup.printed} runs of 10."


def _about(setup: Setup) -> Iterator[Claim]:
    methods, expected = [reading.method for reading in READINGS], _EXPECTED[setup.name]
    is_count = setup.printed is not None
    yield Claim(
        setup.name,
        title=f"Experiment {setup.name}: {setup.title}",
        statement=_statement(setup),
        note=f"Under {'at least one' if is_count else 'each'} of the four readings of batch size and rate."
        + " It fits only Keras's defaults, under which the other variants hardly train either." * (setup.printed == 0),
        show=(" or " if is_count else " and ").join(_as_printed(setup, method) for method in methods),
        experiment=each_reading(setup, curves=True),
        expect=_YES if _YES in expected else _NO,
        timeout=SECONDS,
    )
    for reading, verdict in zip(READINGS, expected, strict=True):
        yield Claim(
            f"{setup.name}-{reading.name}",
            title=f"Experiment {setup.name}, with {reading.title}",
            statement=_statement(setup),
            note=_NOTES[verdict],
            show=_as_printed(setup),
            experiment=one(setup, reading),
            expect=verdict,
            timeout=SECONDS,
        )
    yield Claim(
        f"{setup.name}-between",
        title=f"Experiment {setup.name}: the error between the training points is like that at them",
        note='The paper calls the two "interpolation" and "approximation".',
        show=" and ".join(f"mean(between_mae({method})) <= 2*mean(train_mae({method}))" for method in methods),
        experiment=each_reading(setup),
        timeout=SECONDS,
    )


def _all_under(reading: PaperReading) -> Claim:
    return Claim(
        f"all-{reading.name}",
        title=f"All eleven results at once, with {reading.title}",
        note="No one reading reproduces every count. The grid shows each set-up's first ten runs.",
        show=" and ".join(_as_printed(setup, setup.method) for setup in SETUPS.values()),
        experiment=under(reading, *SETUPS, curves=True),
        expect=_NO,
        timeout=SECONDS,
    )


def claims() -> Iterator[Claim]:
    for setup in SETUPS.values():
        yield from _about(setup)
    yield from map(_all_under, READINGS)
    yield Claim(
        "1a-looser",
        title="Experiment 1a, if an error below half the best constant's counts as success",
        note="The count of 1a turns on the threshold. That of 2 is not reproduced with this one either.",
        show=f"compatible(7, 10, {success(share=0.5)})",
        experiment=one(SETUPS["1a"], READINGS[2]),
        timeout=SECONDS,
    )
    yield Claim(
        "2-looser",
        title="Experiment 2, if an error below half the best constant's counts as success",
        note=_NOTES[_NO],
        show=" or ".join(f"compatible(9, 10, {success(reading.method, share=0.5)})" for reading in READINGS),
        experiment=each_reading(SETUPS["2"]),
        expect=_NO,
        timeout=SECONDS,
    )
