"""What training finds on radial functions. It is evidence, and no claim of the article rests on it."""

from collections.abc import Iterator

from lemmacheck.proofs.kan_separation import sources, training
from lemmacheck.verify import Claim, Experiment

_STEPS = len(training.RATES) * training.POINTS // training.BATCH
_PROTOCOL = {
    "target": "A tent of height 1 in |x|, from sqrt(d) to 2 sqrt(d)",
    "data": f"{training.POINTS:,} draws of mu with |x| <= {training.REACH} sqrt(d), the same for every seed",
    "kan": f"[d, width, 1], with {training.INTERVALS} linear pieces an edge and no SiLU",
    "shallow, deep": "The narrowest ReLU networks, of one and of two hidden layers, with no fewer weights",
    "optimiser": f"{_STEPS} steps of Adam on {training.BATCH} points, at the rate {training.RATES[0]} and, for the "
    f"last quarter, {training.RATES[-1]}",
    "rmse": f"At {training.FRESH_POINTS:,} fresh draws, as a share of the best constant's",
}
_NOTE = (
    "Added; the article trains nothing. It is evidence about brief training on one wide shell, not about the best "
    "networks for ES's many thin shells. A KAN's edges start as small random parabolas, which suits a radial target."
)


def _on_the_hard_function(d: int, shells: int, title: str, show: str) -> Claim:
    intervals = 4 * shells
    settings = {"d": d, "width": 2, "shells": shells, "intervals": intervals}
    return Claim(
        f"training-hard-d{d}",
        title=f"On the hard function for d = {d}, {title}",
        note="The article trains nothing, and asserts only that a good KAN exists. ES do not give their signs, so ours "
        "are drawn at random.",
        show=show,
        experiment=Experiment(
            trial=training.trial,
            seeds=16,
            methods={kind: {"kind": kind, **settings} for kind in training.KINDS},
            protocol=_PROTOCOL
            | {
                "target": f"The hard function for alpha = 1 and N = {shells}",
                "kan": f"[d, 2, 1], with {intervals} linear pieces an edge and no SiLU",
            },
        ),
        inputs=sources.numerics("bessel", "training"),
        timeout=120,
    )


def claims() -> Iterator[Claim]:
    errors = {kind: f"median(rmse({kind}))" for kind in training.KINDS}
    yield _on_the_hard_function(
        2,
        8,
        "the trained KAN is ahead of both ReLU networks",
        f"{errors['kan']} < min({errors['shallow']}, {errors['deep']})",
    )
    yield _on_the_hard_function(
        4,
        16,
        "brief training leaves all three networks about as bad as a constant",
        f"min({', '.join(errors.values())}) > 0.9",
    )
    for varied, values, fixed, value in (("width", [1, 2, 4], "d", 4), ("d", [2, 4, 16], "width", 2)):
        yield Claim(
            f"training-by-{varied}",
            title=f"Briefly trained, the KAN is ahead of both ReLU networks at each {varied}, for {fixed} = {value}",
            note=_NOTE,
            show="median(rmse(kan)) < min(median(rmse(shallow)), median(rmse(deep)))",
            experiment=Experiment(
                trial=training.trial,
                seeds=20,
                over={varied: values},
                methods={kind: {"kind": kind, fixed: value} for kind in training.KINDS},
                protocol=_PROTOCOL,
            ),
            inputs=sources.numerics("bessel", "training"),
            timeout=120,
        )
