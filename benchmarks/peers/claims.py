"""Read claims files and do the hand preparation that every peer's user would do."""

from __future__ import annotations

import ast
import itertools
import math
import operator
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

MAX_TERMS = 2000  # longest finite sum or product that is written out
MAX_CASES = 256  # most values of bounded integer variables that are tried one by one
BINDERS = ("integral", "sum", "product")
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


class Unsupported(Exception):
    """The peer has no way to state the claim."""


@dataclass(frozen=True)
class Node:
    """An expression. `op` is num, var, pi, e, oo, neg, an operator or a function's name."""

    op: str
    args: tuple[Node, ...] = ()
    value: Fraction = Fraction(0)
    name: str = ""

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def variables(self) -> set[str]:
        if self.op in BINDERS:
            body, bound, lo, hi = self.args
            return (body.variables() - {bound.name}) | lo.variables() | hi.variables()
        return {self.name} if self.op == "var" else set().union(*(a.variables() for a in self.args))

    def map(self, change: Callable[[Node], Node]) -> Node:
        return Node(self.op, tuple(map(change, self.args))) if self.args else self

    def substitute(self, values: Mapping[str, Node]) -> Node:
        if self.op == "var":
            return values.get(self.name, self)
        if self.op in BINDERS:
            body, bound, lo, hi = self.args
            body = body.substitute({k: v for k, v in values.items() if k != bound.name})
            return Node(self.op, (body, bound, lo.substitute(values), hi.substitute(values)))
        return self.map(lambda arg: arg.substitute(values))

    def rational(self) -> Fraction | None:
        """The exact value, if this is plain arithmetic on numbers."""
        if self.op == "num":
            return self.value
        if self.op not in (*ARITHMETIC, "neg", "^"):
            return None
        values = [v for v in (arg.rational() for arg in self.args) if v is not None]
        if len(values) < len(self.args):
            return None
        try:
            if self.op == "^":
                base, power = values
                return base ** int(power) if power.denominator == 1 and abs(power) < 5000 else None
            return -values[0] if self.op == "neg" else Fraction(ARITHMETIC[self.op](*values))
        except ZeroDivisionError:
            return None

    def integer(self) -> int | None:
        value = self.rational()
        return int(value) if value is not None and value.denominator == 1 else None


def num(value: int | Fraction) -> Node:
    return Node("num", value=Fraction(value))


def call(op: str, *args: Node) -> Node:
    return Node(op, args)


OO = Node("oo")
MINUS_OO = call("neg", OO)


@dataclass(frozen=True)
class Relation:
    left: Node
    op: str  # one of < <= == !=
    right: Node

    @property
    def gap(self) -> Node:
        """The relation says `0 op gap`."""
        return self.right if self.left == num(0) else call("-", self.right, self.left)

    def map(self, change: Callable[[Node], Node]) -> Relation:
        return Relation(change(self.left), self.op, change(self.right))


@dataclass(frozen=True)
class Goal:
    """One relation to be shown for all values that satisfy `given`."""

    given: tuple[Relation, ...]
    integers: frozenset[str]
    show: Relation

    @property
    def variables(self) -> list[str]:
        return sorted(set().union(*(r.gap.variables() for r in (*self.given, self.show))))


@dataclass(frozen=True)
class Claim:
    family: str
    name: str
    given: tuple[str, ...]
    show: str
    expect: str


def load(path: Path) -> list[Claim]:
    tables = tomllib.loads(path.read_text(encoding="utf-8")).get("claims", {})
    return [
        Claim(path.stem, name, tuple(t.get("given", ())), t["show"], t.get("expect", "")) for name, t in tables.items()
    ]


# Parsing. Numbers and names are quoted first, so that Python's parser keeps them as written.

_TOKEN = re.compile(r"([A-Za-z_]\w*)|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


def _python(text: str) -> ast.expr:
    quoted = _TOKEN.sub(lambda m: f"_{m[1]}" if m[1] else f"'{m[2]}'", " ".join(text.split()))
    return ast.parse(quoted.replace("^", "**"), mode="eval").body


def _node(tree: ast.expr) -> Node:
    match tree:
        case ast.Constant(str(digits)):
            return num(Fraction(digits))
        case ast.Name(name):
            return Node(name[1:]) if name[1:] in ("pi", "e", "oo") else Node("var", name=name[1:])
        case ast.UnaryOp(ast.USub(), operand):
            return call("neg", _node(operand))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _node(operand)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return call(_OPERATORS[type(op)], _node(left), _node(right))
        case ast.Call(ast.Name("_min" | "_max" as name), args):
            return _tree(name[1:], [_node(arg) for arg in args])
        case ast.Call(ast.Name(name), args):
            return call(name[1:], *map(_node, args))
    raise SyntaxError(f"not an expression: {ast.unparse(tree)}")


def _tree(op: str, terms: list[Node]) -> Node:
    half = len(terms) // 2
    return call(op, _tree(op, terms[:half]), _tree(op, terms[half:])) if half else terms[0]


def parse(text: str) -> Node:
    return _node(_python(text))


def _chain(text: str) -> Iterator[Relation]:
    tree = _python(text)
    if not isinstance(tree, ast.Compare):
        raise SyntaxError(f"not a relation: {text}")
    sides = [_node(side) for side in (tree.left, *tree.comparators)]
    for (a, b), op in zip(itertools.pairwise(sides), tree.ops, strict=True):
        sign = _RELATIONS[type(op)]
        yield Relation(b, sign.replace(">", "<"), a) if ">" in sign else Relation(a, sign, b)


def _givens(texts: tuple[str, ...]) -> tuple[list[Relation], frozenset[str]]:
    relations: list[Relation] = []
    integers: set[str] = set()
    for text in texts:
        names, found, where = (part.strip() for part in text.partition(" in "))
        if not found:
            relations += _chain(text)
        elif where == "Z":
            integers.update(name.strip() for name in names.split(","))
        else:
            lo, hi = parse(f"pair({where[1:-1]})").args
            for x in map(parse, names.split(",")):
                relations.append(Relation(lo, "<=" if where[0] == "[" else "<", x))
                relations.append(Relation(x, "<=" if where[-1] == "]" else "<", hi))
    return [r for r in relations if r.left != MINUS_OO and r.right != OO], frozenset(integers)


# Hand preparation.

_DEFINITIONS = {
    "log2": "log(a)/log(2)",
    "log10": "log(a)/log(10)",
    "sinh": "(exp(a) - exp(-a))/2",
    "cosh": "(exp(a) + exp(-a))/2",
    "tanh": "1 - 2/(exp(2*a) + 1)",
    "asinh": "log(a + sqrt(a^2 + 1))",
    "acosh": "log(a + sqrt(a^2 - 1))",
    "atanh": "log((1 + a)/(1 - a))/2",
    "asin": "2*atan(a/(1 + sqrt(1 - a^2)))",
    "acos": "pi/2 - asin(a)",
    "erfc": "1 - erf(a)",
    "erf": "2/sqrt(pi)*integral(exp(-erf_t^2), erf_t, 0, a)",
    "ceil": "-floor(-a)",
    "min": "(a + b - abs(a - b))/2",
    "max": "(a + b + abs(a - b))/2",
    "e": "exp(1)",
    "pi": "4*atan(1)",
}


def restrict(node: Node, native: Collection[str]) -> Node:
    """Rewrite `node` with arithmetic and the `native` functions alone."""
    if node.op == "^" and node.args[0].op == "e":
        node = call("exp", node.args[1])
    if node.op in native or node.op in (*ARITHMETIC, "^", "neg", "num", "var", "oo"):
        return node.map(lambda arg: restrict(arg, native))
    if node.op not in _DEFINITIONS:
        raise Unsupported(node.op)
    arguments = dict(zip("ab", node.args, strict=False))
    return restrict(parse(_DEFINITIONS[node.op]).substitute(arguments), native)


def exp_log_powers(node: Node) -> Node:
    """Leave only integer powers, for peers that fail safely on the logarithm of x <= 0."""
    node = node.map(exp_log_powers)
    if node.op != "^":
        return node
    base, power = node.args[0], node.args[1].rational()
    if power is None or power.denominator not in (1, 2, 4):
        return call("exp", call("*", node.args[1], call("log", base)))
    while power.denominator > 1:
        base, power = call("sqrt", base), 2 * power
    raised = call("^", base, num(abs(power)))
    return raised if power >= 0 else call("/", num(1), raised)


def _expand(node: Node) -> Node:
    """Write out derivatives, short finite sums and products, and factorials of numbers."""
    if node.op in ("sum", "product"):
        body, k, lo, hi = node.args
        a, b = lo.integer(), hi.integer()
        if a is not None and b is not None and b - a < MAX_TERMS:
            terms = [_expand(body.substitute({k.name: num(i)})) for i in range(a, b + 1)]
            op, unit = ("+", 0) if node.op == "sum" else ("*", 1)
            return _tree(op, terms or [num(unit)])
    node = node.map(_expand)
    if node.op == "diff":
        import cas

        return cas.derivative(node)
    if node.op in ("factorial", "binomial"):
        values = [v for v in (a.integer() for a in node.args) if v is not None and 0 <= v <= 1000]
        if len(values) == len(node.args):
            return num(math.comb(*values) if node.op == "binomial" else math.factorial(*values))
    return node


def _integer_cases(given: list[Relation], integers: frozenset[str]) -> list[dict[str, Node]]:
    ranges: dict[str, range] = {}
    for name in sorted(integers):
        n = Node("var", name=name)
        bounds = [r for r in given if r.op in ("<", "<=")]
        lows = [v for r in bounds if r.right == n and (v := r.left.rational()) is not None]
        highs = [v for r in bounds if r.left == n and (v := r.right.rational()) is not None]
        if lows and highs:
            values = range(math.ceil(max(lows)), math.floor(min(highs)) + 1)
            if (values.stop - values.start) * math.prod(map(len, ranges.values())) <= MAX_CASES:
                ranges[name] = values
    rows = itertools.product(*ranges.values())
    return [dict(zip(ranges, map(num, row), strict=True)) for row in rows]


def holds(op: str, gap: Any) -> bool:
    """Whether `0 op gap` is certain, for an exact number or a ball."""
    return bool({"<": operator.gt, "<=": operator.ge, "==": operator.eq, "!=": operator.ne}[op](gap, 0))


def goals(claim: Claim) -> list[Goal]:
    """Split chains, `abs(u) <= v` and small integer ranges. The claim is their conjunction."""
    given, integers = _givens(claim.given)
    result: list[Goal] = []
    for case in _integer_cases(given, integers):

        def prepare(node: Node, case: dict[str, Node] = case) -> Node:
            return _expand(node.substitute(case))

        known = [(r, r.gap.rational()) for r in (r.map(prepare) for r in given)]
        if any(gap is not None and not holds(r.op, gap) for r, gap in known):
            continue
        rest = tuple(r for r, gap in known if gap is None)
        for show in (r.map(prepare) for r in _chain(claim.show)):
            lefts = [show.left]
            if show.left.op == "abs" and show.op in ("<", "<="):
                lefts = [show.left.args[0], call("neg", show.left.args[0])]
            result += [Goal(rest, integers, Relation(u, show.op, show.right)) for u in lefts]
    return result
