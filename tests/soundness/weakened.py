"""Weakens one given of a true claim at a time, and checks that no deduction proves what then has a counterexample.

    PYTHONPATH=tests/support python -m tests.soundness.weakened SECONDS [SEED]

The claims are those of benchmarks/steps/. A given is dropped, or a strict comparison in it is made weak, which puts a
parameter at the edge of its range. It exits with 1 if a deduction and an example disagree.
"""

import sys
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from time import process_time

from deductions import Stated, counterexample, is_deduced

from lemmacheck.verify.trusted.claims.model import InputError

STEPS = Path(__file__).parents[2] / "benchmarks" / "steps"


def weakenings(given):
    for k, text in enumerate(given):
        if not any(sign in text for sign in ("->", " in R", " in Z", "random(", "~")) or " for " in text:
            yield [*given[:k], *given[k + 1 :]]
        if (weak := text.replace(" < ", " <= ").replace(" > ", " >= ").replace("pd(", "psd(")) != text:
            yield [*given[:k], weak, *given[k + 1 :]]


def weakened_claims(seed):
    tables = (tomllib.loads(path.read_text("utf-8")) for path in sorted(STEPS.glob("*.toml")))
    claims = [claim for table in tables for claim in table["claims"].values()]
    plain = (claim for claim in claims if claim.get("expect") != "refuted" and not {"exists", "constant"} & {*claim})
    found = [(claim["show"], *given) for claim in plain for given in weakenings(claim.get("given", []))]
    Random(seed).shuffle(found)
    return found


def judged(claim):
    with suppress(InputError):
        problem = Stated(*claim).problem
        return "no counterexample" if not counterexample(problem) else "wrong" if is_deduced(problem) else "refused"
    return "unread"


if __name__ == "__main__":
    tally = Counter()
    for claim in weakened_claims(int(sys.argv[2]) if sys.argv[2:] else 0):
        if process_time() > float(sys.argv[1]):
            break
        tally[outcome := judged(claim)] += 1
        if outcome == "wrong":
            print(claim, flush=True)
    print(dict(tally))
    sys.exit(tally["wrong"] > 0)
