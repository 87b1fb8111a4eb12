"""Small ways to break a rule: a check skipped, a subcase or an alternative lost, a strictness or a status changed."""

import ast
import copy
import gc
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

_SWAPS = {"less": "at_most", "at_most": "less", "lt0": "le0", "le0": "lt0"}
_STATUSES = ("PROVED", "REFUTED", "EMPTY", "HOLDS", "FAILS")
_ANY_STATUS = "{'proved', 'refuted', 'undefined', 'empty', 'holds'}"
_STRICTNESS = {ast.Lt: ast.LtE, ast.Gt: ast.GtE}


def _called(node):
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _code(text):
    return ast.parse(text, mode="eval").body


def _without_each(node, field, verb):
    parts = getattr(node, field)
    for k, part in enumerate(parts):
        rest, changed = [*parts[:k], *parts[k + 1 :]], copy.copy(node)
        setattr(changed, field, rest)
        yield f"{verb} {ast.unparse(part)}", rest[0] if field == "values" and len(rest) == 1 else changed


def _changes(node):
    """Each as its description, and the node to put in this one's place."""
    match node:
        case ast.Call() if _called(node).startswith("require"):
            yield f"skip {ast.unparse(node.args[0] if _called(node) == 'require' else node)}", _code("None")
        case ast.Call() if _called(node) == "any_of" or _called(node).endswith(".undefined"):
            yield from _without_each(node, "args", "lose")
        case ast.BoolOp(ast.And()):
            yield from _without_each(node, "values", "skip")
        case ast.Return(ast.List() as listed):
            yield from ((name, ast.Return(rest)) for name, rest in _without_each(listed, "elts", "lose"))
        case ast.If(test, [ast.Return() | ast.Raise()]):
            for answer in (True, False):
                yield f"take {ast.unparse(test)} as {answer}", ast.If(ast.Constant(answer), node.body, node.orelse)
            if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
                for name, rest in _without_each(test, "values", "skip"):
                    yield name, ast.If(rest, node.body, node.orelse)
        case ast.IfExp(test, body, otherwise):
            yield f"take {ast.unparse(test)} as True", body
            yield f"take {ast.unparse(test)} as False", otherwise
        case ast.Name(name) if name in _SWAPS:
            yield f"{name} becomes {_SWAPS[name]}", _code(_SWAPS[name])
        case ast.Constant(str(name)) if name in _SWAPS:
            yield f"{name} becomes {_SWAPS[name]}", ast.Constant(_SWAPS[name])
        case ast.Name(name) if name in _STATUSES:
            yield f"{name} becomes any status", _code(_ANY_STATUS)
        case ast.Compare(left, [op], right) if type(op) in _STRICTNESS:
            yield f"{ast.unparse(node)} allows equality", ast.Compare(left, [_STRICTNESS[type(op)]()], right)


class Mutant(NamedTuple):
    path: Path
    function: str
    change: str
    lines: range
    definition: ast.FunctionDef
    old: ast.AST
    new: ast.AST

    @property
    def name(self):
        module = self.path.parent.name if self.path.stem == "__init__" else self.path.stem
        return f"{module}.{self.function}: {self.change}"

    @property
    def target(self):
        start = min(node.lineno for node in (self.definition, *self.definition.decorator_list))
        return live_functions()[str(self.path), start]

    def compiled(self):
        definition, old, new = copy.deepcopy((self.definition, self.old, self.new))

        class Replacer(ast.NodeTransformer):
            def visit(self, node):
                return new if node is old else self.generic_visit(node)

        broken = ast.fix_missing_locations(ast.Module([Replacer().visit(definition)], []))
        constants = compile(broken, self.path, "exec").co_consts
        (code,) = (part for part in constants if isinstance(part, CodeType) and part.co_name == self.definition.name)
        return code


@cache
def live_functions():
    functions = (item for item in gc.get_objects() if type(item) is FunctionType)
    return {(function.__code__.co_filename, function.__code__.co_firstlineno): function for function in functions}


def _definitions(tree, prefix=""):
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node


def mutants_of(path):
    for function, definition in _definitions(ast.parse(path.read_text(encoding="utf-8"))):
        found = [
            (node.lineno, node.col_offset, change, range(statement.lineno, statement.end_lineno + 1), node, new)
            for statement in definition.body
            for node in ast.walk(statement)
            for change, new in _changes(node)
        ]
        seen = []
        for *_, change, lines, node, new in sorted(found, key=lambda item: item[:2]):
            seen.append(change)
            ordinal = f" ({seen.count(change)})" * (seen.count(change) > 1)
            yield Mutant(path, function, change + ordinal, lines, definition, node, new)
