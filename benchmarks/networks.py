"""Certified largest errors and Lipschitz constants of trained networks, beside sampling and plain interval bisection.

    python benchmarks/networks.py        # needs the extra `train`

`sharpen` is timed by the record's `seconds`, in a fresh worker each time; its CPU time includes starting that worker
and drawing the plot. Sampling gives only a lower bound. Bisection is given the certified upper bound, and 5 s to
confirm it.
"""

import resource
import sys
from itertools import product
from pathlib import Path
from statistics import median
from time import process_time

import torch
from flint import arb

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify import Claim, Paper
from lemmacheck.verify.results.check import Options
from lemmacheck.verify.run.runner import Run
from lemmacheck.verify.run.sources import from_paper
from lemmacheck.verify.trusted.claims.networks.definitions import read_networks
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.terms.tree import by_name
from lemmacheck.verify.trusted.written.lowering import meaning

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from torch_networks import Radial, SplineLayer, fitted, mlp

TARGETS = {
    1: ("abs(g(x) - sin(x))", torch.sin),
    2: ("abs(g(x, y) - sin(2*x)*cos(y))", lambda x, y: torch.sin(2 * x) * torch.cos(y)),
}
CASES = [  # name, network, inputs, half the box's side, digits
    ("1-3-1 tanh", lambda: mlp([1, 3, 1]), 1, 5, 6),
    ("1-32-32-1 ReLU", lambda: mlp([1, 32, 32, 1], torch.nn.ReLU), 1, 3, 6),
    ("2-32-32-1 tanh", lambda: mlp([2, 32, 32, 1]), 2, 1, 3),
    ("2-32-32-1 ReLU", lambda: mlp([2, 32, 32, 1], torch.nn.ReLU), 2, 1, 3),
    ("2-3-1 cubic KAN", lambda: torch.nn.Sequential(SplineLayer(2, 3), SplineLayer(3, 1)), 2, 1, 3),
    ("2-12-1 Gaussian", lambda: Radial(2, 12), 2, 1, 3),
]


def by_bisection(error: str, network: torch.nn.Module, reach: int, bound: str) -> str:
    term, started = meaning(parse_term(error, read_networks({"g": network}))), process_time()
    names = by_name(term.free)
    boxes = [[Interval.between(-reach, reach)] * len(names)]
    while boxes and process_time() < started + 5:
        box = boxes.pop()
        if not Evaluator(dict(zip(names, box, strict=True))).enclose(term).hi <= arb(bound):
            boxes += map(list, product(*((Interval(s.lo, s.middle), Interval(s.middle, s.hi)) for s in box)))
    return "not in 5 s" if boxes else f"{process_time() - started:.2f} s"


def certified(show: str, given: list[str], network: torch.nn.Module, digits: int) -> tuple[str, str]:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    source = from_paper(Paper([Claim("best", show=show, given=given, constant="C")], networks={"g": network}))
    runs = [Run([source], Options(60, digits=digits)).complete().claims[0] for _ in range(3)]
    cpu, best = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / 3, runs[0].best
    bounds = f"[{best.lower}, {best.upper}]" if best else "not enclosed"
    return f"{bounds:<28} {median(run.seconds for run in runs):6.3f} s (CPU {cpu:.2f} s)", best.upper if best else "0"


def main() -> None:
    torch.set_num_threads(1)
    for name, make, inputs, reach, digits in CASES:
        torch.manual_seed(0)
        error, target = TARGETS[inputs]
        network, given = fitted(make(), target, inputs, reach, 150), [f"-{reach} <= {x} <= {reach}" for x in "xy"]
        points = reach * (2 * torch.rand(10_000, inputs) - 1)
        sampled = (network(points)[:, 0] - target(*points.T)).abs().max().item()
        line, upper = certified(f"{error} <= C", given[:inputs], network, digits)
        print(f"{name:<16} error     {line}  10,000 samples {sampled:.6g}", end="")
        print(f"  bisection {by_bisection(error, network, reach, upper)}", flush=True)
        if inputs == 1:
            print(f"{name:<16} Lipschitz {certified('abs(g(x) - g(y)) <= C*abs(x - y)', given, network, digits)[0]}")


if __name__ == "__main__":
    main()
