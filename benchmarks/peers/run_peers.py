"""Run existing provers on claims files and compare their answers with each claim's `expect`.

Each claim and peer gets a fresh process, one at a time. The time-out starts once the peer has
loaded. `seconds` leaves that start-up out and `total_seconds` includes it. The Python peers are
imported from the running interpreter; `coqtop` and `sollya` come from PATH, COQTOP or SOLLYA.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import pickle
import re
import resource
import select
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from claims import Goal, Unsupported, goals, load
from common import Answer, Peer

PEERS = {
    "z3": "smt.Z3",
    "cvc5": "smt.Cvc5",
    "ibex": "box_solvers.Ibex",
    "sollya": "proof_tools.Sollya",
    "coq": "proof_tools.Coq",
    "leancert": "box_solvers.LeanCert",
    "arb": "balls.Arb",
    "triples": "cas.Triples",
    "sympy": "cas.SymPy",
}
DECIDED = ("proved", "refuted")
START_UP_LIMIT = 120
GRACE = 1  # seconds after the time-out at which a worker is killed


@dataclass(frozen=True)
class Result:
    family: str
    claim: str
    expect: str
    peer: str
    version: str
    status: str
    note: str
    seconds: float
    total_seconds: float


def decide(peer: Peer, parts: list[Goal], timeout: float) -> Answer:
    """Proved if every part is, refuted if any is. No part but the last gets over half the time."""
    deadline = time.monotonic() + timeout
    answers = []
    for i, goal in enumerate(parts):
        seconds = (deadline - time.monotonic()) / min(2, len(parts) - i)
        try:
            answer = peer.decide(goal, seconds) if seconds > 0 else Answer("unknown", "time-out")
        except Unsupported as error:
            answer = Answer("unsupported", str(error))
        except Exception as error:
            answer = Answer("error", repr(error)[:300])
        if answer.status == "refuted":
            return answer
        answers.append(answer)
    order = ["error", "unsupported", "unknown", "proved"]
    return min(answers, key=lambda a: order.index(a.status), default=Answer("proved", "no cases"))


def work(name: str) -> None:
    """The worker process: prints the peer's version once it has loaded, and then its answer."""
    parts, timeout = pickle.load(sys.stdin.buffer)
    cpu = int(timeout) + START_UP_LIMIT  # stops any descendant that outlives its parent
    resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
    report = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    module, _, kind = PEERS[name].partition(".")
    try:
        peer: Peer = getattr(importlib.import_module(module), kind)()
    except (ImportError, OSError) as error:
        print(json.dumps({"missing": str(error)}), file=report)
        return
    print(json.dumps({"version": peer.version}), file=report)
    start = time.monotonic()
    answer = decide(peer, parts, timeout)
    print(json.dumps({**asdict(answer), "seconds": time.monotonic() - start}), file=report)


def run(name: str, parts: list[Goal], timeout: float) -> tuple[str, Answer, float]:
    """The peer's version, its answer, and the seconds it took after starting up."""
    command = [sys.executable, __file__, "--worker", name]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, bufsize=0, start_new_session=True) as worker:
        assert worker.stdin and worker.stdout
        output = worker.stdout

        def receive(seconds: float) -> dict[str, str]:
            line = output.readline() if select.select([output], [], [], seconds)[0] else b""
            return dict(json.loads(line or "{}"))

        try:
            with open(worker.stdin.fileno(), "wb", closefd=False) as stream:
                pickle.dump((parts, timeout), stream)
            hello = receive(START_UP_LIMIT)
            if "version" not in hello:
                sys.exit(f"{name} did not start: {hello.get('missing', 'no reply')}")
            reply = receive(timeout + GRACE)
        finally:
            os.killpg(worker.pid, signal.SIGKILL)
    seconds = float(reply.get("seconds", timeout))
    if not reply or seconds > timeout:
        return hello["version"], Answer("unknown", "time-out"), timeout
    return hello["version"], Answer(reply["status"], reply["note"]), seconds


def report(results: list[Result], peers: list[str]) -> None:
    """Peers are not asked whether a claim is well-posed, so ill-posed claims are not scored."""
    scored = [r for r in results if r.expect in DECIDED]
    right = [r for r in scored if r.status == r.expect]
    columns = {p: {p} for p in peers} | {"best": set(peers), "no-sympy": set(peers) - {"sympy"}}

    def row(label: str, cells: list[object]) -> None:
        print(f"{label:<22}" + "".join(f"{cell:>9}" for cell in cells))

    def count(rows: list[Result], names: set[str]) -> int:
        return len({(r.family, r.claim) for r in rows if r.peer in names})

    row("right answers", ["claims", *columns])
    for label in [*dict.fromkeys(r.family for r in scored), "all true", "all false", "all"]:
        truth = {"all true": ("proved",), "all false": ("refuted",), "all": DECIDED}.get(label, ())
        asked, solved = ([r for r in rows if r.family == label or r.expect in truth] for rows in (scored, right))
        row(label, [count(asked, set(peers)), *(count(solved, c) for c in columns.values())])
    solvers = Counter((r.family, r.claim) for r in right)
    wrong = [r for r in scored if r.status in DECIDED and r.status != r.expect]
    for label, rows in {
        "only this peer": [r for r in right if solvers[r.family, r.claim] == 1],
        "wrong": wrong,
        **{s: [r for r in scored if r.status == s] for s in ("unknown", "unsupported", "error")},
        "'proved' if ill-posed": [r for r in results if (r.expect, r.status) == ("ill-posed", "proved")],
    }.items():
        row(label, ["", *(count(rows, {p}) for p in peers)])
    for label, field in (("median s when right", "seconds"), ("  with start-up", "total_seconds")):
        times = [[getattr(r, field) for r in right if r.peer == p] for p in peers]
        row(label, ["", *(f"{statistics.median(t):.3f}" if t else "-" for t in times)])
    print("best: any peer. no-sympy: any peer but SymPy, whose answers carry no guarantee.")
    for r in wrong + [r for r in results if r.status == "error"]:
        print(f"{r.family}/{r.claim}: expected {r.expect}, {r.peer} says {r.status} ({r.note})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s")
    parser.add_argument("--timeout", type=float, default=10, help="seconds per claim and peer")
    parser.add_argument("--out", type=Path, default=Path("results.json"))
    parser.add_argument("--only", default="", metavar="REGEX", help="claims whose id matches")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="every Nth claim")
    parser.add_argument("--resume", action="store_true", help="keep the results already in --out")
    parser.add_argument("--retime", action="store_true", help="with --resume, run those that were right again")
    args = parser.parse_args()
    peers = args.peers.split(",")
    if unknown := set(peers) - set(PEERS):
        parser.error(f"no such peer: {', '.join(sorted(unknown))}; choose from {', '.join(PEERS)}")
    claims = [c for path in args.files for c in load(path) if re.search(args.only, c.name)]
    saved = json.loads(args.out.read_text()) if args.resume and args.out.exists() else {}
    if saved.get("timeout", args.timeout) != args.timeout:
        parser.error(f"{args.out} was measured with --timeout {saved['timeout']}")
    known = {(r["family"], r["claim"], r["peer"]): Result(**r) for r in saved.get("results", [])}
    results = []
    for claim in claims[:: args.every]:
        parts = goals(claim)
        for name in peers:
            key = (claim.family, claim.name, name)
            if key not in known or (args.retime and known[key].status == claim.expect):
                start = time.monotonic()
                version, answer, seconds = run(name, parts, args.timeout)
                times = round(seconds, 4), round(time.monotonic() - start, 4)
                known[key] = Result(*key[:2], claim.expect, name, version, answer.status, answer.note, *times)
                rows = [asdict(r) for r in known.values()]
                args.out.write_text(json.dumps({"timeout": args.timeout, "results": rows}, indent=1))
            results.append(replace(known[key], expect=claim.expect))
        line = " ".join(f"{r.peer}={r.status}" for r in results[-len(peers) :])
        print(f"{claim.family}/{claim.name} [{claim.expect}] {line}", file=sys.stderr)
    report(results, peers)


if __name__ == "__main__":
    sys.setrecursionlimit(10_000)
    sys.set_int_max_str_digits(0)
    work(sys.argv[2]) if sys.argv[1:2] == ["--worker"] else main()
