"""The experiments, and the certified error of a network that the three stages build."""

from collections.abc import Iterator

from lemmacheck.proofs.neuron_rbf import trials
from lemmacheck.verify import Claim, Experiment


def _three_stages() -> Iterator[Claim]:
    widths = Experiment(
        trial=trials.widths,
        seeds=24,
        over={"kappa": [0.5, 1, 2, 4]},
        methods={name: {"target": name} for name in ("sine", "runge")},
        protocol={
            "targets": "sin(2 pi x) and 1/(1 + 25 (2x - 1)^2), at 500 equispaced points of [0, 1]",
            "centres": "20, by k-means",
            "deviations": "kappa times the distance to the nearest other centre",
            "least squares": "SVD, with relative cut-off 1e-13",
        },
    )
    yield Claim(
        "b3",
        title="B3: training in three stages",
        source="Part 2",
        statement="Centres come from clustering, deviations from neighbours, and weights from a linear problem.",
        note="A procedure, with no printed claim of accuracy. The methods, the factor kappa and the bound are ours.",
        show="median(rmse(sine)) < 10^(-1.4*kappa)",
        experiment=widths,
    )
    yield Claim(
        "b3-kappa",
        title="Added: the unstated width factor moves the error by five orders or more",
        show="median(rmse(sine, 4)) < 1e-5*median(rmse(sine, 0.5))",
        experiment=widths,
    )
    yield Claim(
        "b3-runge",
        title="Added: wider is not always better",
        show="P[rmse(runge, 4) > rmse(runge, 2)] > 1/2",
        experiment=widths,
    )
    yield Claim(
        "b3-certified",
        title="Added: the largest error of one network of 10 units, with kappa = 2",
        given="0 <= x <= 1",
        show="abs(fitted(x) - sin(2*pi*x)) <= C",
        constant={"C": "0.01"},
    )


def _limits() -> Iterator[Claim]:
    yield Claim(
        "b4-measured",
        title="Added: for kappa = 1/2 the error stays at the floor, however many centres there are",
        note="The sine's RMS is 1/sqrt(2), so its floor is q.",
        show="0.99*ripple(1/2) < median(rmse) < (1 + 150/intervals^2)*ripple(1/2)",
        experiment=Experiment(
            trial=trials.floor,
            seeds=16,
            over={"intervals": [20, 40, 80, 160]},
            protocol={"target": "sin(2 pi x) on [0, 1]", "centres": "equispaced, with 8 more beyond each end"},
        ),
    )
    dimensions = Experiment(
        trial=trials.dimensions,
        seeds=20,
        over={"inputs": [1, 2, 4, 8]},
        methods={name: {"data": name} for name in ("cube", "curve")},
        protocol={
            "target": "sqrt(2/n) times the sum of sin(2 pi x_i), whose RMS on the cube is 1",
            "points": "1,000 at random, in the unit cube or on a curve in it",
            "centres": "32, with kappa = 2",
        },
    )
    yield Claim(
        "b5-measured",
        title="Added: on data that fill a cube of up to 8 dimensions, the error of 32 units grows faster than n^3",
        show="slope(median(rmse(cube)), inputs) > 3",
        experiment=dimensions,
    )
    yield Claim(
        "b5-curve",
        title="Added: data on a curve escape the curse",
        show="median(rmse(curve)) < 0.005",
        experiment=dimensions,
    )


def claims() -> list[Claim]:
    return [*_three_stages(), *_limits()]
