"""What would work here and fail on another supported installation."""

import ast
import re
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import packages_distributions
from pathlib import Path
from re import _parser

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("verify", "numerics", "proofs", "reports")
NODES = {
    path: list(ast.walk(ast.parse(path.read_bytes()))) for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")
}
# Its version decides how fast onnx, which needs it, is loaded.
ONLY_CONSTRAINED = {"ml-dtypes"}


def never_backtracks(pattern):
    """Whether the text is a regular expression with a possessive quantifier or an atomic group."""
    if re.search(r"[*+?}]\+|\(\?>", pattern):
        for flags in (0, re.VERBOSE):
            with suppress(re.error):
                return bool(re.search("POSSESSIVE_REPEAT|ATOMIC_GROUP", repr(_parser.parse(pattern, flags))))
        # A piece of a longer pattern cannot be parsed alone.
        return bool(re.search(r"[\])][*+?]\+|\(\?>", pattern))
    return False


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("(?:a|b)*+", True), ("a{2}+", True), ("(?>a)", True), ("a)++", True), (r"\*+", False), ("[*+]", False)],
)
def test_such_patterns_are_recognised(pattern, expected):
    assert never_backtracks(pattern) == expected


def test_no_pattern_is_possessive_or_atomic():
    """Python 3.11.2, which Debian 12 ships, matches them wrongly."""
    found = []
    for path, nodes in NODES.items():
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [node for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)]
        for node in set(texts) - docstrings:
            if never_backtracks(node.value if isinstance(node.value, str) else node.value.decode("latin1")):
                found.append(f"{path}:{node.lineno}")
    for path in (ROOT / "verify").rglob("*.lark"):
        found += [
            f"{path}: {each}" for each in re.findall(r"/((?:\\.|[^/\n])+)/", path.read_text()) if never_backtracks(each)
        ]
    assert found == []


def normal(name):
    return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")


def test_each_runtime_dependency_is_imported():
    nodes = [node for each in NODES.values() for node in each]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    providers = packages_distributions()
    packages = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    used = {normal(provider) for package in packages for provider in providers.get(package, ())}
    declared = set(map(normal, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    assert declared - used == ONLY_CONSTRAINED
