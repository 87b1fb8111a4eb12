"""How many claims lemmacheck decides, and how fast, beside other provers.

    python benchmarks/provers.py benchmarks/corpus/*.toml --peers benchmarks/peers/results.json

Claims are checked one at a time, without their witnesses. A speed-up means something only if the peers were timed on
the same machine: see benchmarks/peers/SETUP.md.
"""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from lemmacheck.verify import check, load

_FLOOR = 0.01  # seconds added to every time, so that differences too small to notice do not count


class Row(NamedTuple):
    name: str
    verdict: str
    right: bool
    seconds: float
    peer_seconds: float | None  # of the fastest peer that is right


def fastest_peers(path: Path | None) -> dict[tuple[str, str], float]:
    times = defaultdict(list)
    for result in json.loads(path.read_text())["results"] if path else ():
        if result["status"] == result["expect"]:
            times[result["family"], result["claim"]].append(result["seconds"])
    return {key: min(seconds) for key, seconds in times.items()}


def measure(path: Path, timeout: float, peers: dict[tuple[str, str], float]) -> list[Row]:
    paper = load(path)
    blind = replace(paper, claims=[replace(claim, witness={}) for claim in paper.claims])
    return [
        Row(
            f"{path.stem}/{result.id}",
            result.verdict,
            result.passed or (result.verdict == "refuted" and "also-false" in result.tags),
            result.seconds,
            peers.get((path.stem, result.id)),
        )
        for result in check(blind, timeout=timeout, jobs=1).claims
    ]


def table_row(label: str, rows: list[Row]) -> str:
    right = [row for row in rows if row.right]
    ratios = [(row.peer_seconds + _FLOOR) / (row.seconds + _FLOOR) for row in right if row.peer_seconds is not None]
    cells = [
        len(rows),
        len(right),
        sum(not row.right and row.verdict != "unknown" for row in rows),
        f"{1000 * median(row.seconds for row in right):.0f}" if right else "",
        sum(row.peer_seconds is not None for row in rows) or "",
        f"{geometric_mean(ratios):.1f}" if ratios else "",
    ]
    return f"| {label} | {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--timeout", type=float, default=5)
    args = parser.parse_args()
    peers, rows = fastest_peers(args.peers), []
    print("| Family | Claims | Right | Wrong | Median ms | Any peer | Speed-up |\n|" + " --- |" * 7)
    for path in args.files:
        family = measure(path, args.timeout, peers)
        print(table_row(path.stem, family), flush=True)
        rows += family
    print(table_row("all", rows))
    missed = [row for row in rows if not row.right]
    print(*(f"{row.verdict}: {row.name}" for row in missed), sep="\n")
    sys.exit(any(row.verdict != "unknown" for row in missed))


if __name__ == "__main__":
    main()
