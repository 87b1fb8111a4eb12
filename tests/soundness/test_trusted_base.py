"""docs/verdicts.md names all that the kernel rests on, and says how long it is. `pytest -s` prints the exact counts."""

import re
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[2]
ROWS = re.findall(r"^\| (.+?) \| (`.+`) \| ([\d,]+) \|$", (ROOT / "docs/verdicts.md").read_text("utf-8"), re.MULTILINE)


def files_in(cell):
    patterns = re.findall(r"`([^`{]+)(?:\{(.+?)\}([^`]*))?`", cell)
    paths = [ROOT / (start + name + end) for start, names, end in patterns for name in names.split(",")]
    return {file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])}


@pytest.mark.parametrize(("part", "cell", "stated"), ROWS, ids=[row[0] for row in ROWS])
def test_the_number_of_lines_is_right_to_a_tenth(part, cell, stated):
    lines = sum(len(file.read_text("utf-8").splitlines()) for file in files_in(cell))
    print(f"{lines:6} {part}")
    assert int(stated.replace(",", "")) == pytest.approx(lines, rel=0.1)


def test_all_that_the_kernel_and_the_language_import_is_named():
    graph = grimp.build_graph("lemmacheck.verify", "lemmacheck.numerics", cache_dir=None)
    roots = ("lemmacheck.verify.trusted.kernel", "lemmacheck.verify.trusted.terms")
    modules = set().union(*(graph.find_upstream_modules(root, as_package=True) for root in roots))
    files = {ROOT.joinpath(*module.split(".")[1:]).with_suffix(".py") for module in modules}
    assert {file for file in files if file.exists()} - {file for row in ROWS for file in files_in(row[1])} == set()
