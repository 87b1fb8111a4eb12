"""Times the reading of formulas and documents, from text to parsed claims. Prints the table in docs/language.md."""

import tempfile
import time
from pathlib import Path
from random import Random

from lemmacheck.verify.run.sources import from_file
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.written.printing import to_latex

SHAPES = ["{} + {}", "({} - {})*({})", "({})/({} + 2)", "sqrt({}) + {}", "log({})*({})", "({})^2 + exp({})"]
SIZES = {"10 claims": (10, 1), "1,000 claims": (1000, 1), "10,000 claims": (10_000, 1)}
SIZES |= {"One formula of 40 kB": (1, 40_000), "One formula of 400 kB": (1, 400_000)}


def term(random: Random, depth: int) -> str:
    if not depth:
        return random.choice(["x + y", "x*y", "2*x", f"y + {random.randrange(1000)}"])
    return random.choice(SHAPES).format(*(term(random, depth - 1) for _ in range(3)))


def formula(random: Random, length: int, *, latex: bool) -> str:
    parts: list[str] = []
    while length > 0:
        text = term(random, 2)
        parts.append(to_latex(parse_condition(f"{text} > 0").args[0]) if latex else text)
        length -= len(parts[-1]) + 3
    return " + ".join(parts) + " > 0"


def document(kind: str, count: int, length: int) -> str:
    random, claims = Random(f"{kind} {count} {length}"), []  # no run finds its formulas cached
    for k in range(count):
        show = formula(random, length, latex=kind != "plain")
        if kind == "tex":
            prose = "By the lemma above, $x$ and \\emph{both} bounds satisfy the following.\n"
            display = f"\\begin{{equation}}\\label{{c{k}}}\n{show}\n\\end{{equation}}\n"
            claims.append(f"{prose}% lemmacheck: given x > 0; y > 0\n{display}")
        else:
            show = show if kind == "plain" else f"${show}$"
            claims.append(f"[claims.c{k}]\ngiven = ['x > 0', 'y > 0']\nshow = '{show}'\n")
    return "\n".join(claims)


def seconds(kind: str, count: int, length: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("claims.tex" if kind == "tex" else "claims.toml")
        path.write_text(document(kind, count, length), encoding="utf-8")
        started = time.process_time()
        tasks = from_file(path).tasks
        spent = time.process_time() - started
    assert len(tasks) == count
    return spent


def main() -> None:
    kinds = ("plain", "latex", "tex")
    for kind in kinds:
        seconds(kind, 1, 1)  # builds the grammar and imports the readers
    print("| Input | Plain text | LaTeX in TOML | A .tex document |\n| --- | --- | --- | --- |")
    for name, size in SIZES.items():
        print(f"| {name} |", *(f"{seconds(kind, *size):.2g} s |" for kind in kinds), flush=True)


if __name__ == "__main__":
    main()
