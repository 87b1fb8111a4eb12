"""The experiments, and the certified error of a network that the method builds."""

from collections.abc import Iterator

from lemmacheck.proofs.ridgelet import trials
from lemmacheck.verify import Claim, Experiment

_LAWS = {
    "oracle": "(a, b) from |T|",
    "unit": "a and b uniform on (-1, 1)",
    "placed": "a uniform on (0, 30), and b/a on (0, 1)",
}


def _reconstruction() -> Iterator[Claim]:
    waves = Experiment(
        trial=trials.waves,
        seeds=14,
        over={"cutoff": [64, 128, 256]},
        protocol={"target": "sin(w x) and cos(w x) on [0, 1], with a random w from 1.5 pi to 3 pi"},
    )
    yield Claim(
        "r2-smooth",
        title="Where f is smooth, the error falls as 1/A^2",
        note="A is the cut-off on |a|. The error is taken at x = 1/4.",
        show="order(median(smooth_error)) in [1.9, 2.1]",
        experiment=waves,
    )
    yield Claim(
        "r2-kink",
        title="At a kink, the error falls as 1/A",
        show="order(median(kink_error)) in [0.9, 1.1]",
        experiment=waves,
    )
    yield Claim(
        "r2-jump",
        title="At a jump, the limit is the midpoint",
        note="So the cosine of the sheet's vector example comes back as 1/2 at x = 0, and not as 1.",
        show="abs(median(at_jump) - 1/2) < 2/cutoff",
        experiment=waves,
    )
    yield Claim(
        "r2-two-inputs",
        title="With two inputs and the repaired K, the error falls as 1/A",
        note="With a wrong K it would level off. At these small cut-offs the order is still a little below 1.",
        show="order(median(error)) in [0.8, 1.1]",
        experiment=Experiment(
            trial=trials.gaussian,
            seeds=16,
            over={"cutoff": [24, 40, 64]},
            protocol={"target": "exp(-|x|^2/2) on [-4, 4]^2, at a random point of [-1/2, 1/2]^2"},
        ),
    )
    yield Claim(
        "r3-measured",
        title="Each unit of jump adds (4/e) log(4)/|K| to Z when the cut-off grows fourfold",
        show="median(growth)/(4/e*log(4)/1.275952) in [0.99, 1.05]",
        note="The kinks add a little more, which fades as the cut-off grows.",
        experiment=Experiment(
            trial=trials.masses, seeds=12, protocol={"target": "cos(2 pi x + s), |s| < 1", "cut-offs": "256 and 1024"}
        ),
    )


def _sampling() -> Iterator[Claim]:
    averaging = Experiment(
        trial=trials.averaging,
        seeds=240,
        over={"pairs": [4, 32, 256]},
        protocol={"target": "sin(2 pi x)", "weights": "Z sign(T)/J", "cut-off": "none"},
    )
    yield Claim(
        "r4-measured",
        title="The mean of 256 draws has no visible bias at x = 1/4, where f = 1",
        show="abs(mean(error_at_peak(256))) < 0.25",
        experiment=averaging,
        timeout=60,
    )
    yield Claim(
        "r4-rate",
        title="The mean squared error falls as 1/J",
        note="It is about 68/J, so an RMS error of 0.01 would take 700,000 pairs.",
        show="order(mean(mse)) in [0.8, 1.2]",
        experiment=averaging,
        timeout=60,
    )
    outputs = Experiment(
        trial=trials.two_outputs,
        seeds=40,
        protocol={"target": "(sin 2 pi x, sin 10 pi x)", "pairs": 2000, "cut-off": 256},
    )
    yield Claim(
        "r5-measured",
        title="Added: our reading r5-shared, for two different outputs, at x = 1/4, where f_1 = 1",
        weight="ours",
        show="abs(mean(printed_estimate) - 1) < 0.35",
        experiment=outputs,
        expect="contradicted",
    )
    yield Claim(
        "r5-repaired-measured",
        title="Added: the weights T/p, from the same draws",
        show="abs(mean(repaired_estimate) - 1) < 0.35",
        experiment=outputs,
        repairs="r5-measured",
    )


def _vector_example() -> Iterator[Claim]:
    example = Experiment(
        trial=trials.sine_and_cosine,
        seeds=60,
        over={"pairs": [32, 128, 512]},
        protocol={"target": "(sin 2 pi x, cos 2 pi x), with errors taken on [0.1, 0.9]", "cut-off": 64},
    )
    yield Claim(
        "r5-example",
        title="On the sheet's own (sin, cos), the mean squared error of sampling falls as 1/J",
        source="The vector-valued example",
        note="The two outputs share their units, with the weights T/p. The cosine needs the cut-off; see r3-cosine.",
        show="order(mean(mse)) in [0.6, 1.4]",
        experiment=example,
        timeout=60,
    )
    yield Claim(
        "r8-example",
        title="Regression on 32 of the same draws fits both outputs to five places",
        source="The vector-valued example",
        show="median(fitted_error(32)) < 1e-5",
        experiment=example,
        timeout=60,
    )


def _regression_of(periods: int, pairs: list[int], *laws: str) -> Experiment:
    return Experiment(
        trial=trials.regression,
        seeds=50,
        over={"pairs": pairs},
        methods={law: {"law": law, "periods": periods} for law in laws},
        protocol={
            "target": f"sin({2 * periods} pi x), at 200 equispaced points",
            **{law: _LAWS[law] for law in laws},
            "least squares": "SVD, with relative cut-off 1e-12",
        },
    )


def _regression() -> Iterator[Claim]:
    yield Claim(
        "r8",
        title="R8: output weights by linear regression",
        source="The line that names linear regression",
        statement="With hidden units drawn from p, the output weights can be found by linear regression.",
        note="A procedure, with no printed claim of accuracy. The bound is ours; averaging gives 8.2/sqrt(pairs).",
        show="median(rmse(oracle)) < max(2^(4 - pairs), 1e-8)",
        experiment=_regression_of(1, [5, 10, 20, 40], "oracle"),
    )
    yield Claim(
        "r8-scale",
        title="On a fast wave, drawing from |T| beats units of scale 1 by three orders or more",
        note="It finds the scale of a without tuning.",
        show="median(rmse(oracle)) < median(rmse(unit))/1000",
        experiment=_regression_of(5, [40, 80], "oracle", "unit"),
    )
    yield Claim(
        "r8-baseline",
        title="Units of a well-chosen scale, placed at random, come within a factor 3 of it or do better",
        note="The sheet claims no superiority. Regression, and not the law of the units, gives most of the accuracy.",
        show="P[rmse(placed) < 3*rmse(oracle)] > 1/2",
        experiment=_regression_of(5, [10, 20, 40, 80], "oracle", "placed"),
    )
    yield Claim(
        "r8-inputs",
        title="With three and four inputs, 120 pairs drawn from |T| fit a smooth function to 3%",
        note="The error is a share of the function's own deviation. The kernel is the printed one.",
        show="median(relative_rmse) < 0.03",
        experiment=Experiment(
            trial=trials.many_inputs,
            seeds=14,
            over={"inputs": [3, 4]},
            protocol={"target": "sin(2 x1 + x2) exp(-mean of the other x_i^2) on the unit cube", "cut-off": 6},
        ),
        timeout=120,
    )
    yield Claim(
        "r8-certified",
        title="The largest error of one network of 12 pairs, as 24 sigmoid units",
        given="0 <= x <= 1",
        show="abs(fitted(x) - sin(2*pi*x)) <= C",
        constant={"C": "0.001"},
        timeout=60,
    )


def claims() -> list[Claim]:
    return [*_reconstruction(), *_sampling(), *_vector_example(), *_regression()]
