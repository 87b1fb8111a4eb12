"""The trusted base is two folders, and it stands alone. The layers themselves are contracts in pyproject.toml."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("verify", "numerics", "reports", "proofs")
TRUSTED = ("verify/trusted", "numerics/certified")
RECORD = ROOT / "tests" / "fixtures" / "format-1" / "record.json"
# Binders evaluate their bodies, which is real recursion; and a notebook asks the record itself for its HTML.
KEPT_CYCLES = [
    ("lemmacheck.verify.trusted.kernel.enclose.evaluator", "lemmacheck.verify.trusted.kernel.enclose.binders"),
    ("lemmacheck.reports.record", "lemmacheck.reports.notebook"),
]
# It ends the process, be that a forked worker, as soon as any search is imported.
WITHOUT_SEARCH = """
import os, sys

def refuse(event, args):
    if event == "import" and args[0].startswith(("lemmacheck.verify.search", "lemmacheck.verify.results", "sympy")):
        print("loaded", args[0], flush=True)
        os._exit(9)

sys.addaudithook(refuse)
from lemmacheck.verify.commands import main
sys.argv[0] = "lemmacheck"
main()
"""


@pytest.fixture(scope="module")
def graph():
    """With the imports inside functions, and those for types alone."""
    found = grimp.build_graph(*(f"lemmacheck.{folder}" for folder in FOLDERS), cache_dir=None)
    for importer, imported in KEPT_CYCLES:
        assert found.direct_import_exists(importer=importer, imported=imported)
        found.remove_import(importer=importer, imported=imported)
    return found


def test_it_imports_nothing_else_of_the_project_but_the_record(graph):
    packages = tuple(f"lemmacheck.{path.replace('/', '.')}" for path in TRUSTED)
    upstream = set().union(*(graph.find_upstream_modules(package, as_package=True) for package in packages))
    assert {module for module in upstream if not module.startswith(packages)} == {"lemmacheck.reports.record"}


def test_the_manual_names_it():
    manual = (ROOT / "docs" / "verdicts.md").read_text("utf-8")
    assert all(f"`{path}/`" in manual and (ROOT / path).is_dir() for path in TRUSTED)


def test_there_is_no_other_import_cycle(graph):
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()


def without_search(*arguments):
    command = [sys.executable, "-c", WITHOUT_SEARCH, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_replay_loads_no_search():
    done = without_search("replay", str(RECORD))
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert " confirmed, 0 rejected" in done.stdout
    assert without_search("prove", "x^2 >= 0").returncode == 9


def test_the_gate_replays_its_record():
    recipe = (ROOT / "Makefile").read_text("utf-8").partition("\ngate:")[2].partition("\n\n")[0]
    assert recipe.index("--baseline") < recipe.index("lemmacheck replay")


def test_verify_keeps_few_files_at_its_top():
    assert sum(path.is_file() for path in (ROOT / "verify").iterdir()) <= 8


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        for statement in ast.parse(path.read_bytes()).body:
            if isinstance(statement, ast.ClassDef):
                homes[statement.name].append(path.relative_to(ROOT).as_posix())
    # The manual of the first release imports both of these.
    assert sorted(homes.pop("Kan")) == ["numerics/kan/translation.py", "numerics/training/kan.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
