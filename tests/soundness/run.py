"""Checks the pairs of claims in a range of seeds, and prints a tally of truth against verdict.

    PYTHONPATH=tests/support python -m tests.soundness.run 0 50000 --log build/soundness.jsonl

Run again with the same log, it goes on where it stopped, and runs on other ranges may share the log. It exits with 1
if a verdict was wrong or a claim crashed.
"""

import argparse
import json
import sys
import traceback
from collections import Counter, defaultdict
from pathlib import Path

from lemmacheck.verify.runtime.deadline import worked
from lemmacheck.verify.runtime.workers import workers

from .families import FAMILIES, twins
from .judging import holds_without_looking, is_right, judged

_COLUMNS = ("proved", "refuted", "ill-posed", "unknown", "error")
_PATIENCE = 120  # seconds for a pair, in case native code hangs


def _row(seed, family, known, **found):
    claim = known.claim
    text = [claim.show, claim.given, claim.constant, claim.exists, known.functions, known.lemma and known.lemma.given]
    stated = list(filter(None, [*text, known.define]))
    return {"seed": seed, "family": family, "truth": known.truth, "claim": stated, **found}


def _failure(error):
    return {"verdict": "error", "wrong": False, "rules": [], "error": error}


def check(_, seed, family, seconds):
    family, *pair = twins(seed, family)
    rows = []
    for known in pair:
        started = worked()
        try:
            found = judged(known, seconds)
            is_wrong = not is_right(known, found) or (known is pair[1] and holds_without_looking(known, 3 * seconds))
            result = {"verdict": found.verdict, "wrong": is_wrong, "rules": found.rules}
        except Exception:
            result = _failure(traceback.format_exc(-4))
        rows.append(_row(seed, family, known, **result, seconds=round(worked() - started, 3)))
    return rows


def results(seeds, family, seconds):
    with workers(1, None) as pool:
        for seed in seeds:
            try:
                yield pool.submit(check, seed, family, seconds, seconds=_PATIENCE).result()
            except (TimeoutError, ChildProcessError) as error:
                name, *pair = twins(seed, family)
                yield [_row(seed, name, known, **_failure(repr(error)), seconds=0) for known in pair]


def tally(rows):
    groups = defaultdict(list)
    for row in rows:
        kind = "true" if row["truth"] == "true" else "twin"
        groups[row["family"], kind].append(row)
        groups["all", kind].append(row)
    print(f"{'':26}" + "".join(f"{name:>10}" for name in (*_COLUMNS, "wrong", "ms each")))
    for (family, kind), group in sorted(groups.items(), key=lambda item: [*FAMILIES, "all"].index(item[0][0])):
        counts = Counter(row["verdict"] for row in group)
        wrong, cost = sum(row["wrong"] for row in group), sum(row["seconds"] for row in group) / len(group)
        cells = (*(counts[name] for name in _COLUMNS), wrong, round(1000 * cost))
        print(f"{family:21}{kind:5}" + "".join(f"{cell:>10}" for cell in cells))
    print(f"{len(rows)} claims, {len({json.dumps(row['claim']) for row in rows})} of them distinct")
    print("Rules used:", dict(Counter(rule for row in rows for rule in row["rules"]).most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int, help="the first seed that is left out")
    parser.add_argument("--log", type=Path, required=True, help="a line of JSON for each pair")
    parser.add_argument("--family", choices=FAMILIES, help="this one alone; it needs a log of its own")
    parser.add_argument("--seconds", type=float, default=0.1, help="of processor time for a claim")
    options = parser.parse_args()
    seeds = range(options.first, options.end)
    with options.log.open("a+", buffering=1) as log:
        log.seek(0)
        pairs = {pair[0]["seed"]: pair for pair in map(json.loads, log)}
        waiting = [seed for seed in seeds if seed not in pairs]
        for pair in results(waiting, options.family, options.seconds):
            pairs[pair[0]["seed"]] = pair
            print(json.dumps(pair), file=log)
    rows = [row for seed in seeds for row in pairs[seed]]
    faults = [row for row in rows if row["wrong"] or row["verdict"] == "error"]
    for row in faults:
        print(json.dumps(row))
    tally(rows)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
