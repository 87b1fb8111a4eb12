"""Worst cases of first-order methods: `sharpen` beside PEPit with Clarabel.

    python -m venv build/pepit && build/pepit/bin/pip install PEPit clarabel
    python benchmarks/worst_cases.py build/pepit/bin/python [STEPS...]

Both are timed by the CPU time of a process with one thread that has loaded its libraries and solved other problems.
Ours runs from the claim's text to a record whose enclosure the kernel has checked at both ends. PEPit's runs from
building the problem to a floating-point value, which nothing certifies.
"""

import json
import os
import re
import subprocess
import sys
from fractions import Fraction
from itertools import count
from math import floor, inf, log10
from pathlib import Path
from statistics import median
from time import process_time

from threadpoolctl import threadpool_limits

from lemmacheck.verify import Claim, Paper
from lemmacheck.verify.results.check import Options, check_task
from lemmacheck.verify.runtime.processes import ONE_THREAD, prepare_interpreter
from lemmacheck.verify.trusted.claims.parse import read_paper

CONVEX, STRONGLY = ["convex(f)", "smooth(f, 1)"], ["strongly_convex(f, 1/10)", "smooth(f, 1)"]
NEAR, LOW = ["grad(f, z) == 0", "norm(x(0) - z)^2 <= 1"], ["grad(f, z) == 0", "f(x(0)) - f(z) <= 1"]
GAP, SLOPE = "f(x({n})) - f(z)", "norm(grad(f, x({n})))^2"


def steps(*rules: str) -> list[str]:
    return [f"{rule} for k in 0..{{n}} - 1" for rule in rules]


def momentum(share: str) -> list[str]:
    extrapolation = f"y(k + 1) == x(k + 1) + {share}*(x(k + 1) - x(k))"
    return ["y: Z -> R^d", "y(0) == x(0)", *steps("x(k + 1) == y(k) - grad(f, y(k))", extrapolation)]


DESCENT = steps("x(k + 1) == x(k) - grad(f, x(k))")
METHODS = {  # peers/pepit_methods.py has the same names
    "gradient descent": (GAP, [*CONVEX, *NEAR, *DESCENT]),
    "long steps": (GAP, [*CONVEX, *NEAR, *steps("x(k + 1) == x(k) - 3/2*grad(f, x(k))")]),
    "last gradient": (SLOPE, [*CONVEX, *LOW, *DESCENT]),
    "strongly convex descent": ("norm(x({n}) - z)^2", [*STRONGLY, *NEAR, *DESCENT]),
    "nonconvex descent": (
        "min(norm(grad(f, x(k)))^2 for k in 0..{n})",
        ["smooth(f, 1)", "f(x(0)) - f(x({n})) <= 1", *DESCENT],
    ),
    "implicit steps": (GAP, [*CONVEX, *NEAR, *steps("x(k + 1) == x(k) - grad(f, x(k + 1))")]),
    "heavy ball": (
        GAP,
        [*CONVEX, *NEAR, "x(-1) == x(0)", *steps("x(k + 1) == x(k) + (k*(x(k) - x(k - 1)) - grad(f, x(k)))/(k + 2)")],
    ),
    "acceleration": (GAP, [*CONVEX, *NEAR, *momentum("k/(k + 3)")]),
    "constant momentum": (GAP, [*STRONGLY, *NEAR, *momentum("1/2")]),
}
_RUNS = count(1)


def certified(name: str, n: int) -> tuple[float, int, float]:
    """The upper end, the number of digits to which the ends agree, and the CPU time."""
    measure, givens = METHODS[name]
    # New names each time, so that nothing is remembered from another run.
    texts, suffix = ("f: R^d -> R", "x: Z -> R^d", "z in R^d", *givens, f"{measure} <= C"), next(_RUNS)
    *given, show = (re.sub(r"\b([fxyz])\b", rf"\1_{suffix}", text.format(n=n)) for text in texts)
    started = process_time()
    (task,) = read_paper(Paper([Claim("worst", given=given, show=show, constant="C")]))
    best, seconds = check_task(task, {}, Options(timeout=60)).best, process_time() - started
    if best is None:
        return inf, 0, seconds
    lower, upper = Fraction(best.lower), Fraction(best.upper)
    return float(upper), 10 if best.exact or lower == upper else floor(-log10(1 - lower / upper)), seconds


def main(peer: str, counts: list[int]) -> None:
    script = Path(__file__).parent / "peers" / "pepit_methods.py"
    prepare_interpreter()
    threadpool_limits(1)
    os.environ.update(ONE_THREAD, RAYON_NUM_THREADS="1")
    for n in (2, 7):
        certified("gradient descent", n)
    print("| Method | Steps | At most | Digits | Seconds | PEPit | Its seconds |", "| --- " * 7 + "|", sep="\n")
    for n in counts:
        found = json.loads(subprocess.run([peer, script, str(n)], check=True, capture_output=True).stdout)
        ratios = []
        for name, (value, theirs) in found.items():
            upper, digits, ours = certified(name, n)
            ratios.append(ours / theirs)
            print(f"| {name} | {n} | {upper:.8g} | {digits} | {ours:.2f} | {value:.8g} | {theirs:.2f} |", flush=True)
        print(f"| Median ratio of the times | {n} | | | {median(ratios):.1f} | | 1 |")


if __name__ == "__main__":
    main(sys.argv[1], [*map(int, sys.argv[2:])] or [1, 5, 10, 20])
