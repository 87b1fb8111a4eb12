"""Time and peak memory of every feature, through each interface, at a usual size and at ten times it or more.

    python benchmarks/scaling.py [--large] [WORD...]        # only the rows whose names hold one of the words

Each figure is one fresh process, start-up included. CPU time includes its workers, and memory is that of the largest
process. Inputs are generated, and records for the later rows are made on the way. It needs a POSIX system.
"""

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

# Each kind has a variable, and so a plot, except the last. One in five is false.
KINDS = [
    ("0 <= x <= {k}", "x^2 <= {k}*x", "proved"),
    ("x >= 0", "exp(x/{k}) >= 1 + x/{k}", "proved"),
    ("0 <= x <= 1", "sin({k}*x)^2 + x <= 2.5", "proved"),
    ("x >= 1", "log(x + {k}) <= 1/2", "refuted"),
    ("1 > 0", "sqrt({k}^2 + 1) < {k} + 1", "proved"),
]
SORTED_KINDS = [
    (["x, y in R^d"], "2*dot(x, y) <= {k}*norm(x)^2 + norm(y)^2/{k}", "proved"),
    (["n in Z", "n >= 1", "a: Z -> R", "a(i) <= {k} for i in 1..n"], "sum(a(i), i, 1, n) <= {k}*n", "proved"),
    (["random(X)", "E[X^2] <= {k}"], "E[X]^2 <= {k}", "proved"),
    (["f: R^d -> R", "smooth(f, {k})", "x in R^d"], "f(x - 3*grad(f, x)/{k}) <= f(x)", "refuted"),
    (["A in R^(d x d)", "x in R^d", "opnorm(A) <= {k}"], "norm(A*x) <= {k}*norm(x)", "proved"),
]
# Five steps: three that can be proved, one that needs a fact which is not stated, and one slip.
LEMMA = r"""
\begin{lemma} Let $x, g \in \mathbb{R}^d$ and $\eta > 0$, with $\|g\| \le K$. \end{lemma}
\begin{proof} We have \begin{align*}
  \|x - \eta g\|^2 &= \|x\|^2 - 2\eta \langle g, x \rangle + \eta^2 \|g\|^2 \\
  &\le \|x\|^2 - 2\eta \langle g, x \rangle + K^2 \eta^2.
\end{align*} Then \begin{align*}
  R &\le \sum_{t=1}^T K \eta + \frac{K}{\eta} \\
  &= K T \eta + \frac{K}{\eta} \\
  &= K \frac{T \eta^2 - 1}{\eta}.
\end{align*} \end{proof}
"""
NETWORK = """
import sys, numpy, onnx
from onnx import helper, numpy_helper
width, random = int(sys.argv[1]), numpy.random.default_rng(0)
weights = {"a": random.normal(size=(1, width)), "b": random.normal(size=width), "c": random.normal(size=(width, 1))}
weights["c"] /= width
nodes = [("Gemm", "xab", "h"), ("Tanh", "h", "t"), ("MatMul", "tc", "y")]
ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.DOUBLE, [1, 1])] for name in "xy"]
constants = [numpy_helper.from_array(value, name) for name, value in weights.items()]
graph = helper.make_graph([helper.make_node(op, list(i), [o]) for op, i, o in nodes], "g", *ends, constants)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), sys.argv[2])
"""


class Row(NamedTuple):
    name: str
    sizes: tuple[int, ...]
    command: Callable[[int], list[str]]
    exit_code: int = 0


def lemmacheck(*words: object) -> list[str]:
    return [sys.executable, "-c", "from lemmacheck.verify.commands import main; main()", *map(str, words)]


def python(code: str) -> list[str]:
    return [sys.executable, "-c", f"from lemmacheck import verify\n{code}"]


def written(name: str, lines: list[str]) -> str:
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def claims(count: int, slack: str = "") -> str:
    entries = [
        f'[claims.c{k}]\ngiven = "{given}"\nshow = "{show}{slack * (k % 5 == 0)}"\nexpect = "{verdict}"'.format(k=k)
        for k in range(1, count + 1)
        for given, show, verdict in [KINDS[k % 5]]
    ]
    return written(f"{count}{'-looser' * bool(slack)}.claims.toml", entries)


def sorted_claims(count: int) -> str:
    entries = [
        f'[claims.c{k}]\ngiven = {given}\nshow = "{show}"\nexpect = "{verdict}"'.format(k=k)
        for k in range(1, count + 1)
        for given, show, verdict in [SORTED_KINDS[k % 5]]
    ]
    return written(f"sorted-{count}.claims.toml", entries)


def worst_case(steps: int) -> list[str]:
    function = ["f: R^d -> R", "convex(f)", "smooth(f, 1)", "z in R^d", "grad(f, z) == 0"]
    descent = ["x: Z -> R^d", "norm(x(0) - z) <= 1", f"x(k + 1) == x(k) - grad(f, x(k)) for k in 0..{steps - 1}"]
    return lemmacheck("sharpen", f"f(x({steps})) - f(z) <= C", *(f"--given={given}" for given in function + descent))


def audit(steps: int, *options: object) -> list[str]:
    lemmas = [LEMMA.replace("K", str(k + 2)) for k in range(steps // 5)]
    return lemmacheck("audit", written(f"audited-{steps}.tex", lemmas), "--jobs", 1, *options)


def chain(length: int) -> str:
    steps = [f'[claims.c{k}]\nshow = "x^2 + {k} > 0"\nuses = "c{k - 1}"' for k in range(1, length)]
    return written(f"chain-{length}.claims.toml", ['[claims.c0]\nshow = "x^2 >= 0"\ncite = "A textbook"', *steps])


def sweep(points: int) -> str:
    return written("sweep.toml", ["[claims.s]", 'show = "2*n + 1 <= (n + 1)^2"', f'sweep = {{ n = "1..{points}" }}'])


def manuscript(displays: int) -> str:
    lines = [f"Step {k}.\n% lemmacheck\n\\[ \\frac{{{k}}}{{{k} + 1}} < 1 \\label{{e{k}}} \\]" for k in range(displays)]
    return written("paper.tex", lines)


def sample(rows: int) -> str:
    points = [[number >> bit & 1 for bit in range(20)] for number in Random(0).sample(range(2**20), rows)]
    lines = [",".join(map(str, [*x, x[0] & x[3] ^ x[5] ^ x[7] & x[9]])) for x in points]
    return written("sample.csv", [",".join([*(f"x{bit}" for bit in range(20)), "y"]), *lines])


def network(width: int) -> str:
    subprocess.run([sys.executable, "-c", NETWORK, str(width), "g.onnx"], check=True)
    return "g=g.onnx"


def safety(width: int) -> list[str]:
    box = ["(declare-const X_0 Real)", "(declare-const Y_0 Real)", "(assert (>= X_0 -3))", "(assert (<= X_0 3))"]
    return check(written("safe.vnnlib", [*box, "(assert (>= Y_0 1))"]), "--network", network(width))


def check(file: str, *options: object, jobs: int = 1) -> list[str]:
    return lemmacheck("check", file, "--no-cache", "--jobs", jobs, *options)


def record(file: str) -> str:
    if not Path(saved := f"{file}.json").exists():
        measure(recorded(file, jobs=2))
    return saved


def recorded(file: str, jobs: int = 1) -> list[str]:
    return check(file, "--json", f"{file}.json", jobs=jobs)


def report(file: str, *options: object) -> list[str]:
    return lemmacheck("report", record(file), *options)


def pytest(file: str) -> list[str]:
    return [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest", file]


def fit(width: int) -> list[str]:
    return lemmacheck("fit", "sin(x)", "--given", "-3 <= x <= 3", "--model", f"mlp:1-{width}-1:tanh", "--out", "f.onnx")


LOG, INTEGRAL = "log(x) <= C*x^(1/3)", "integral(exp(-t^2), t, 0, 1)"
ERROR = ["sharpen", "abs(g(x) - sin(x)) <= C", "--given", "-3 <= x <= 3", "--digits", "6", "--network"]
EXAMPLES = sorted((Path(__file__).resolve().parents[1] / "examples").glob("*.toml"))
ROWS = [
    Row("`--help`", (1,), lambda _: lemmacheck("--help")),
    Row("`prove`", (1,), lambda _: lemmacheck("prove", "x^2 <= x", "--given", "0 <= x <= 1")),
    Row("`check`, claims", (10, 1000), lambda n: recorded(claims(n))),
    Row("`check --jobs 2`, claims", (10, 1000), lambda n: check(claims(n), jobs=2)),
    Row("`check`, chain of `uses`", (100, 1000), lambda n: recorded(chain(n))),
    Row("`check`, points of a sweep", (100, 1000), lambda n: check(sweep(n))),
    Row("`check`, displays in LaTeX", (100, 1000), lambda n: check(manuscript(n))),
    Row("`check --baseline`, claims", (10, 1000), lambda n: check(claims(n), "--baseline", record(claims(n, " + 1")))),
    Row("`check`, claims with sorts", (10, 1000), lambda n: recorded(sorted_claims(n))),
    Row("`check` of a VNN-LIB property, units", (8, 800), safety),
    Row("`audit`, steps", (25, 250), audit, exit_code=1),
    Row("`audit` again, steps", (25, 250), audit, exit_code=1),
    Row("`audit --html --pdf` again, steps", (25, 250), lambda n: audit(n, "--html", "a.html", "--pdf", "a.pdf"), 1),
    Row("`check` of the examples, nth run", (1, 2), lambda _: lemmacheck("check", *EXAMPLES, "--jobs", 1)),
    Row("`replay`, claims", (100, 1000), lambda n: lemmacheck("replay", record(claims(n)))),
    Row("`replay`, chain of `uses`", (100, 1000), lambda n: lemmacheck("replay", record(chain(n)))),
    Row("`replay`, claims with sorts", (10, 1000), lambda n: lemmacheck("replay", record(sorted_claims(n)))),
    Row("`report --html`, claims", (100, 1000), lambda n: report(claims(n), "--html", "r.html")),
    Row("`report --html`, chain", (100, 1000), lambda n: report(chain(n), "--html", "r.html")),
    Row("`report --html`, claims with sorts", (10, 1000), lambda n: report(sorted_claims(n), "--html", "r.html")),
    Row("`report --pdf`, claims", (100, 1000), lambda n: report(claims(n), "--pdf", "r.pdf")),
    Row("`report --pdf --full`, claims", (100, 1000), lambda n: report(claims(n), "--pdf", "r.pdf", "--full")),
    Row(
        "`eval`, digits of `zeta(3)*exp(pi)`",
        (15, 10_000),
        lambda n: lemmacheck("eval", "zeta(3)*exp(pi)", "--digits", n),
    ),
    Row("`eval`, digits of an integral", (15, 1000), lambda n: lemmacheck("eval", INTEGRAL, "--digits", n)),
    Row("`sharpen`, digits", (10, 100), lambda n: lemmacheck("sharpen", LOG, "--given", "x > 0", "--digits", n)),
    Row("`sharpen`, a network's units", (8, 80), lambda n: lemmacheck(*ERROR, network(n))),
    Row("`sharpen`, steps of gradient descent", (2, 20), worst_case),
    Row("`fit`, units", (3, 30) if find_spec("torch") else (), fit),
    Row(
        "`template`, rows", (1000, 100_000), lambda n: lemmacheck("template", sample(n), "--field", "gf2", "--rank", 2)
    ),
    Row("Python `check`, claims", (10, 1000), lambda n: python(f"assert verify.check({claims(n)!r}, jobs=1).passed")),
    Row(
        "Python `prove`, calls",
        (10, 1000),
        lambda n: python(f"for k in range({n}): verify.assert_proved(f'x^2 + {{k}} >= 0')"),
    ),
    Row(
        "Python `evaluate`, calls", (10, 1000), lambda n: python(f"for k in range({n}): verify.evaluate(f'sin({{k}})')")
    ),
    Row("pytest, claims", (10, 1000), lambda n: pytest(claims(n))),
    Row("pytest, chain of `uses`", (100, 1000), lambda n: pytest(chain(n))),
]
LARGE_ROWS = [
    Row("`check --jobs 2 --json`, claims", (10_000,), lambda n: recorded(claims(n), jobs=2)),
    *(row._replace(sizes=(10_000,)) for row in ROWS if re.fullmatch("`(replay|report --\\w+)`, claims", row.name)),
]


def measure(command: list[str], exit_code: int = 0) -> str:
    with open("log", "w+", encoding="utf-8") as log:
        started = perf_counter()
        with subprocess.Popen(command, stdout=log, stderr=log) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = perf_counter() - started
        if os.waitstatus_to_exitcode(status) != exit_code:
            log.seek(0)
            print(log.read()[-1000:], file=sys.stderr)
            return "failed | | "
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{wall:.2f} | {usage.ru_utime + usage.ru_stime:.2f} | {megabytes:.0f}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--large", action="store_true", help="10,000 claims")
    options = parser.parse_args()
    rows, width = (LARGE_ROWS, 1) if options.large else (ROWS, 2)
    print("| Task |" + " Size | Wall s | CPU s | MB |" * width, "| --- |" + " ---: |" * 4 * width, sep="\n")
    with TemporaryDirectory() as folder, chdir(folder):
        for row in rows:
            if row.sizes and any(word in row.name for word in options.words or [""]):
                cells = [f"{size:,} | {measure(row.command(size), row.exit_code)}" for size in row.sizes]
                print(f"| {row.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
