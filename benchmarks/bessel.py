"""The mass of the band at d = 1000 to 30 digits, beside Arb's and mpmath's quadrature; and Lemma 1's left side.

    python benchmarks/bessel.py [--mpmath]

Each figure is the median of five runs, each in a fresh copy of this process so that nothing is remembered.
"""

import argparse
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from statistics import median
from time import perf_counter, process_time

import mpmath
from flint import acb, arb, ctx

from lemmacheck.numerics.bessel.law import BesselLaw
from lemmacheck.numerics.bessel.shells import Shells
from lemmacheck.verify import Claim, check, evaluate

START = "2*sqrt(pi)*gamma(501)^(1/1000)*sqrt(1000)"
BAND = f"integral(1000*besselj(500, t)^2/t, t, {START}, 2*{START})"
BOUNDS = "0.107725204032227251605716208846", "0.107725204032227251605716208848"


def by_arb(bits: int) -> str:
    with ctx.workprec(bits):
        start = BesselLaw(1000).frequency() * arb(1000).sqrt()
        goal = arb(2) ** -104
        value = acb.integral(lambda t, _: 1000 * t.bessel_j(500) ** 2 / t, start, 2 * start, rel_tol=goal, abs_tol=goal)
        return value.real.str(30)


def by_mpmath() -> str:
    with mpmath.workdps(30):
        start = 2 * mpmath.sqrt(1000 * mpmath.pi) * mpmath.gamma(501) ** (mpmath.mpf(1) / 1000)
        return str(mpmath.quad(lambda t: 1000 * mpmath.besselj(500, t) ** 2 / t, [start, 2 * start]))


def by_law() -> str:
    return BesselLaw(1000).band_mass(1).str(30)


def lemma_1(dimension: int, count: int) -> str:
    return Shells(BesselLaw(dimension), 1, count).ramp_error().str(30)


def timed(work: Callable[[], str]) -> tuple[float, float, str]:
    wall, cpu = perf_counter(), process_time()
    value = work()
    return perf_counter() - wall, process_time() - cpu, value


def report(name: str, work: Callable[[], str], runs: int = 5) -> None:
    with get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        walls, cpus, values = zip(*(pool.apply(timed, [work]) for _ in range(runs)), strict=True)
    print(f"{name:<42} wall {median(walls):9.4f} s   CPU {median(cpus):9.4f} s   {values[0]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpmath", action="store_true", help="time mpmath.quad too, which is slow")
    if parser.parse_args().mpmath:
        report("mpmath.quad", by_mpmath, 1)
    for bits in (128, 192, 256):
        report(f"acb.integral at {bits} bits", partial(by_arb, bits), 1 if bits == 128 else 3)
    report("BesselLaw.band_mass", by_law)
    band = Claim("band", show=f"{BOUNDS[0]} < {BAND} < {BOUNDS[1]}")
    other = Claim("other", show="integral(besselj(1, t)^2, t, 1, 2) < 1")
    for name, claims in (("as a worker's first claim", [band]), ("as a later claim", [other, band])):
        results = [check(claims, jobs=1).claims[-1] for _ in range(5)]
        print(f"{name:<42} wall {median(result.seconds for result in results):9.4f} s   {results[0].verdict}")
    wall, _, digits = timed(lambda: evaluate(BAND, digits=30).digits)
    print(f"{'evaluate(), with starting its worker':<42} wall {wall:9.4f} s   {digits}")
    for dimension, count in ((100, 10**6), (1000, 10**6), (1000, 10**10)):
        report(f"Lemma 1, d = {dimension}, N = {count:,}", partial(lemma_1, dimension, count), 1)


if __name__ == "__main__":
    main()
