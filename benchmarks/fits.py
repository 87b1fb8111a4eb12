"""Runs `lemmacheck fit` with its defaults, and prints the certified errors and the wall times of the whole command."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

SQUARE = ["-1 <= x <= 1", "-1 <= y <= 1"]
CUBE = [*SQUARE, "-1 <= z <= 1"]
CASES = [
    ("sin(x)", ["-5 <= x <= 5"], "mlp:1-8-1:tanh"),
    ("1/(1 + 25*x^2)", ["-1 <= x <= 1"], "mlp:1-8-1:tanh"),
    ("gamma(x)", ["1/2 <= x <= 4"], "mlp:1-8-1:tanh"),
    ("sin(3*pi*x)", ["-1 <= x <= 1"], "mlp:1-8-1:tanh"),
    ("abs(x)", ["-1 <= x <= 1"], "mlp:1-3-1:relu"),
    ("max(x, y)", SQUARE, "mlp:2-3-1:relu"),
    ("x*exp(-x)", ["0 <= x <= 10"], "rbf:1-20-1"),
    ("sin(x + y)*exp(z/2)", CUBE, "kan:3-7-1"),
    ("sin(2*x)*cos(y)", SQUARE, "mlp:2-16-1:tanh"),
]


def main():
    print("| Target | Domain | Model | Largest error | Time |\n| --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as folder:
        summary = Path(folder, "fit.json")
        for target, given, model in CASES:
            options = [word for text in given for word in ("--given", text)] + ["--model", model, "--json", summary]
            started = perf_counter()
            command = [Path(sys.executable).with_name("lemmacheck"), "fit", target, *options]
            subprocess.run([*command, "--out", Path(folder, "fit.onnx")], check=True, capture_output=True)
            seconds, found = perf_counter() - started, json.loads(summary.read_text())
            domain = f"[-1, 1]^{len(given)}" if given[1:] else f"[{given[0].replace(' <= x <= ', ', ')}]"
            bounds = f"[{found['lower']}, {found['upper']}]"
            print(f"| `{target}` | {domain} | `{model}` | {bounds} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
