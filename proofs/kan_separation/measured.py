"""Claims about values that are computed: largest errors over R^d, integrals over shells, and widths."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lemmacheck.proofs.kan_separation import instances, sources
from lemmacheck.reports.record import Plot
from lemmacheck.verify import Claim

_TENT = "Here r = 1, R = 2 and L = 1, and f is the tent."


def _plot(
    variable: str, places: Sequence[int], mark: int, sides: Callable[[int], tuple[float, float]], log_x: bool = False
) -> Plot:
    xs = sorted({*places, mark})
    measured, claimed = zip(*map(sides, xs), strict=True)
    return Plot(
        variable=variable,
        x=list(map(float, xs)),
        measured=list(measured),
        claimed=list(claimed),
        mark=mark,
        log_x=log_x,
    )


def _over_dimension(dimension: int) -> tuple[float, float]:
    return float(instances.tent_error(dimension, 80).hi), 0.1


def _over_intervals(intervals: int) -> tuple[float, float]:
    return float(instances.tent_error(1600, intervals).hi), 2 * (1 / intervals + 1600 / intervals**2)


def _graded(dimension: int) -> tuple[float, float]:
    return float(instances.tent_error(dimension, 80, graded=True).hi), 0.1


def _lemma_1_sides(dimension: int) -> tuple[float, float]:
    return float(instances.ramp_error(dimension, 1, dimension**2)), 3 / dimension**0.5


def _widths(width: int) -> tuple[float, float]:
    return instances.translated_width(width, 5), width**2 * 6


def _networks() -> Iterator[Claim]:
    yield Claim(
        "kan-to-relu-measured",
        title="The width of a translated KAN, for n = 8 and k = 5",
        note="W is the width of the ReLU network built from a random KAN of shape [n, n, 1].",
        show="W <= 8^2*(5 + 1)",
        computed={"W": partial(instances.translated_width, 8, 5)},
        plot=partial(_plot, "n", range(1, 13), 8, _widths),
    )
    yield Claim(
        "kan-to-relu-and-back",
        title="A KAN of shape [1, 3, 1], its ReLU network, and that network's KAN are one function",
        note="Checked for one random KAN with 4 segments an edge, at every real x.",
        show="kan(x) == translated(x) == returned(x)",
    )


def _shells() -> Iterator[Claim]:
    yield Claim(
        "shells-good-measured",
        title="Most shells are kept, for d = 100, alpha = 1 and N = 10^10",
        note="G is the exact number of good shells. ES drop those round the zeros of J.",
        show="0.85*10^10 <= G <= 0.89*10^10",
        computed={"G": partial(instances.good_shells, 100, 1, 10**10)},
    )
    yield Claim(
        "es-lemma-11",
        title="ES, Lemma 11, for d = 40, alpha = 10 and N = 8000",
        note="M is the mass of the good shells. Checked for these values only.",
        show="M >= 0.003/10",
        computed={"M": partial(instances.good_mass, 40, 10, 8000)},
    )
    for dimension, alpha, count in ((2, 1, 4), (10, 10, 3163), (40, 1, 1600), (1000, 1, 10**6)):
        yield Claim(
            f"lemma-1-measured-d{dimension}",
            title=f"Lemma 1's two sides, for d = {dimension}, alpha = {alpha} and N = {count:,}",
            note="D is the left side, whatever the signs." + " The plot has N = d^2." * (dimension == 40),
            show=f"D <= 3/({alpha}^2*sqrt({dimension}))",
            computed={"D": partial(instances.ramp_error, dimension, alpha, count)},
            timeout=90,
            plot=partial(_plot, "d", (2, 3, 4, 6, 8, 11, 16, 22, 30, 55, 75, 100), 40, _lemma_1_sides, log_x=True)
            if dimension == 40
            else None,
        )


def _lemma_2() -> Iterator[Claim]:
    largest = "D is the network's largest error over all of R^d."
    growing = "A coordinate that is 0 adds nothing, so the error can only grow with d."
    yield Claim(
        "lemma-2-up-to-336",
        title="Lemma 2's network works for d <= 336",
        reduction=f"{_TENT} K = 80 and d = 336. {largest} {growing}",
        show="D < 1/10",
        computed={"D": partial(instances.tent_error, 336, 80)},
    )
    yield Claim(
        "lemma-2-at-337",
        title="Lemma 2's network works for d = 337",
        note=f"This is the first dimension in which it fails, in our instance. {_TENT} K = 80. {largest}",
        weight="ours",
        show="D < 1/10",
        computed={"D": partial(instances.tent_error, 337, 80)},
        plot=partial(_plot, "d", range(1, 802, 20), 337, _over_dimension),
        expect="refuted",
    )
    yield Claim(
        "lemma-2-repaired-measured",
        title="The repaired bound against the true error, for d = 1600 and K = 200",
        note=f"{_TENT} {largest} For delta = 1/10, lemma-2-repaired asks for K >= 198.9.",
        show="D <= error(1, 2, 1, 200)",
        given="d == 1600",
        computed={"D": partial(instances.tent_error, 1600, 200)},
        plot=partial(_plot, "K", range(80, 401, 20), 200, _over_intervals),
        repairs="lemma-2-at-337",
    )
    yield Claim(
        "lemma-2-graded-measured",
        title="With graded knots the printed count works, for d = 7*10^8",
        note=f"{_TENT} K = 80. {largest}",
        show="D < 1/10",
        computed={"D": partial(instances.tent_error, 7 * 10**8, 80, graded=True)},
        plot=partial(_plot, "d", [10**k for k in range(10)], 7 * 10**8, _graded, log_x=True),
        repairs="lemma-2-at-337",
    )
    yield Claim(
        "lemma-2-wide",
        title="Lemma 2, read as: some KAN with d hidden nodes and ceil(K0) segments works",
        reduction=f"{_TENT} D is the least error of such a network, in the worst dimension.",
        note="Not settled. The article builds no such network, and all that is known of D is that it is at most 1/4.",
        show="D < 1/10",
        computed={"D": instances.best_wide_error},
        expect="unknown",
        weight="ours",
        timeout=3,
    )


def claims_after() -> dict[str, list[Claim]]:
    """By the id of the general claim that they follow."""
    groups, code = (
        {"kan-to-relu": _networks(), "lemma-1": _shells(), "lemma-2-graded": _lemma_2()},
        sources.numerics("bessel", "kan"),
    )
    return {
        name: [replace(claim, inputs=code) if claim.computed else claim for claim in claims]
        for name, claims in groups.items()
    }
