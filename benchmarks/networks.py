"""lemmacheck beside other verifiers of networks, on one core, in seconds of processor time.

    python benchmarks/networks.py errors tanh_3_32x2.onnx ... --peers abcrown --python peers/bin/python
    python benchmarks/networks.py properties instances.csv --peers abcrown nnenum --python peers/bin/python

`errors` encloses each network's largest error from sin(x1 + ... + xd) exp(-x1^2/2) + xd^2/2 on [-1, 1]^d, to three
digits. A peer has the easier task of confirming the upper end. `properties` takes a VNN-COMP list, whose rows name a
model and a property. The peers must be importable in the Python that is named.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median

import onnx

RUNNER = Path(__file__).parent / "peers" / "network_verifiers.py"


def results(verifier: str, tasks: list[dict], options: argparse.Namespace) -> list[dict]:
    """Those that the log holds are not run again."""
    logged = map(json.loads, options.log.read_text().splitlines()) if options.log.exists() else ()
    known = {json.dumps(row["task"]): row for row in logged if row["verifier"] == verifier}
    if waiting := [task for task in tasks if json.dumps(task) not in known]:
        command = [
            sys.executable if verifier == "lemmacheck" else options.python,
            RUNNER,
            verifier,
            str(options.seconds),
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as runner:
            runner.stdin.write("\n".join(map(json.dumps, waiting)))
            runner.stdin.close()
            for task, line in zip(
                waiting, filter(lambda line: line.startswith('{"answer"'), runner.stdout), strict=True
            ):
                known[json.dumps(task)] = row = {"verifier": verifier, "task": task, **json.loads(line)}
                with options.log.open("a") as log:
                    print(json.dumps(row), file=log)
    return [known[json.dumps(task)] for task in tasks]


def inputs_of(model: Path) -> int:
    return onnx.load(model).graph.input[0].type.tensor_type.shape.dim[-1].dim_value


def listed(instances: Path) -> list[dict]:
    rows = csv.reader(instances.read_text().splitlines())
    return [
        {"model": str(instances.parent / model), "property": str(instances.parent / spec)} for model, spec, *_ in rows
    ]


def report(tasks: list[dict], found: dict[str, list[dict]]) -> None:
    for k, task in enumerate(tasks):
        name = " ".join(Path(task[key]).stem for key in ("model", "property") if key in task)
        cells = (f"{verifier}: {rows[k]['answer']} {rows[k]['seconds']:.2f}" for verifier, rows in found.items())
        answers = {str(rows[k]["answer"]) for rows in found.values()}
        print(f"{name:42}", *cells, "THEY DISAGREE" * ({"holds", "fails"} <= answers), sep="  ")
    for verifier, rows in found.items():
        decided = [row["seconds"] for row in rows if row["answer"]]
        print(f"{verifier}: {len(decided)} of {len(rows)} decided", end="")
        pairs = zip(found["lemmacheck"], rows, strict=True)
        if ratios := [
            theirs["seconds"] / ours["seconds"] for ours, theirs in pairs if ours["answer"] and theirs["answer"]
        ]:
            print(f", median {median(decided):.2f} s, {geometric_mean(ratios):.1f} times lemmacheck's time", end="")
        print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["errors", "properties"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--peers", nargs="*", default=[], choices=["abcrown", "nnenum", "marabou"])
    parser.add_argument("--python", default=sys.executable, help="the one that has the peers")
    parser.add_argument("--seconds", type=int, default=30, help="for each task")
    parser.add_argument(
        "--log", type=Path, default=Path("networks.jsonl"), help="a line for each run, which is not repeated"
    )
    options = parser.parse_args()
    if options.kind == "errors":
        tasks = [{"model": str(model), "inputs": inputs_of(model)} for model in options.files]
    else:
        tasks = [task for instances in options.files for task in listed(instances)]
    found = {"lemmacheck": results("lemmacheck", tasks, options)}
    if options.kind == "errors":
        pairs = zip(tasks, found["lemmacheck"], strict=True)
        tasks = [task | {"bound": row["answer"][1] if row["answer"] else "0"} for task, row in pairs]
    report(tasks, found | {peer: results(peer, tasks, options) for peer in options.peers})


if __name__ == "__main__":
    main()
