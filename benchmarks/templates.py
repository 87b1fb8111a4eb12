"""The search for a least template beside plain enumeration, on seeded samples.

    python benchmarks/templates.py [--seeds N]

Both must find the same k. Times are CPU seconds in this process, but for the whole command, which is also timed by the
wall clock.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial, reduce
from itertools import combinations, count
from operator import xor
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter, process_time
from typing import NamedTuple

from flint import fmpz_mat

from lemmacheck.numerics.templates.fields import Field, evaluate
from lemmacheck.numerics.templates.minimal import minimal_template
from lemmacheck.numerics.templates.sample import LabelledSample


class Case(NamedTuple):
    field: Field
    variables: int
    rows: int
    rank: int
    terms: int

    def __str__(self) -> str:
        return f"{self.field:<8} n={self.variables:<2} rows={self.rows:<3} rank={self.rank} k={self.terms:<2}"


TARGET = Case(Field.GF2, 10, 100, 3, 7)
SIDE_BY_SIDE = [
    Case(Field.GF2, 10, 100, 3, 2),
    Case(Field.GF2, 10, 100, 3, 3),
    Case(Field.GF2, 10, 100, 3, 4),
    Case(Field.GF2, 8, 60, 2, 6),
    Case(Field.GF2, 7, 60, 3, 5),
    Case(Field.RATIONAL, 4, 20, 3, 4),
    Case(Field.RATIONAL, 3, 12, 3, 7),
    Case(Field.RATIONAL, 5, 30, 3, 4),
]
BEYOND_ENUMERATION = [
    TARGET,
    Case(Field.GF2, 10, 100, 3, 12),
    Case(Field.GF2, 10, 100, 3, 14),
    Case(Field.GF2, 20, 200, 3, 6),
    Case(Field.RATIONAL, 5, 30, 3, 8),
    Case(Field.RATIONAL, 8, 100, 3, 7),
]


def planted(case: Case, seed: int) -> LabelledSample:
    random, boolean = Random(seed), case.field is Field.GF2
    points: dict[tuple[int, ...], None] = {}
    while len(points) < case.rows:
        points[tuple(random.randint(*((0, 1) if boolean else (-9, 9))) for _ in range(case.variables))] = None
    monomials = random.sample(list(case.field.monomials(case.variables, case.rank)), case.terms)
    columns = evaluate(monomials, case.field.array(list(points)))
    values = sum(column * (1 if boolean else random.choice((-3, -2, -1, 1, 2, 3))) for column in columns)
    return LabelledSample.of(points, [int(value) % 2 if boolean else int(value) for value in values])


def enumerated(case: Case, sample: LabelledSample) -> int:
    """Tries every set of 0, 1, 2, ... monomials: a bit-packed sum over GF(2), and a FLINT rank over the rationals."""
    table = case.field.table(sample)
    monomials = list(case.field.monomials(case.variables, case.rank))
    *columns, label = [list(map(int, column)) for column in (*evaluate(monomials, table), table[:, -1])]
    if case.field is Field.GF2:
        *packed, target = [int("".join(map(str, column)), 2) for column in (*columns, label)]
        return next(k for k in count() if any(not reduce(xor, subset, target) for subset in combinations(packed, k)))

    def spans(subset: tuple[list[int], ...]) -> bool:
        rank = fmpz_mat([*subset, label]).rank()
        return rank <= len(subset) and rank == fmpz_mat(list(subset)).rank()

    return next(k for k in count(1) if any(map(spans, combinations(columns, k))))


def searched(case: Case, sample: LabelledSample) -> int:
    return minimal_template(case.field, sample, case.rank).lower_bound


def timed(method: Callable[[Case, LabelledSample], int], case: Case, seeds: int) -> tuple[list[int], list[float]]:
    answers, seconds = [], []
    for sample in map(partial(planted, case), range(seeds)):
        started = process_time()
        answers.append(method(case, sample))
        seconds.append(process_time() - started)
    return answers, seconds


def whole_command(case: Case, seed: int, folder: Path) -> str:
    sample, data, result = planted(case, seed), folder / "sample.csv", folder / "answer.json"
    rows = ((*point, label) for point, label in zip(sample.inputs, sample.labels, strict=True))
    data.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    command = [Path(sys.executable).with_name("lemmacheck"), "template", data, "--field", case.field, "--json", result]
    started, cpu = perf_counter(), sum(os.times()[2:4])
    subprocess.run([*command, "--rank", str(case.rank)], check=True, stdout=subprocess.DEVNULL)
    wall, cpu, answer = perf_counter() - started, sum(os.times()[2:4]) - cpu, json.loads(result.read_text())
    return f"k={answer['k']} minimal={answer['minimal']}  wall {wall:.2f} s  CPU {cpu:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = parser.parse_args().seeds
    print("The whole command")
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            print(f"  {TARGET} {whole_command(TARGET, seed, Path(folder))}")
    print("Side by side: mean seconds of the search and of enumeration, and their ratio")
    for case in SIDE_BY_SIDE:
        (ours, our_seconds), (theirs, their_seconds) = (timed(method, case, seeds) for method in (searched, enumerated))
        if ours != theirs:
            raise SystemExit(f"{case}: the search found {ours}, and enumeration {theirs}")
        quick, slow = sum(our_seconds) / seeds, sum(their_seconds) / seeds
        print(f"  {case} {quick:8.4f} {slow:8.3f} {slow / quick:7.0f}x", flush=True)
    print("The search alone: median and longest seconds to prove the least k")
    for case in BEYOND_ENUMERATION:
        answers, seconds = timed(searched, case, seeds)
        print(f"  {case} {median(seconds):8.3f} {max(seconds):8.3f}  k={answers}", flush=True)


if __name__ == "__main__":
    main()
