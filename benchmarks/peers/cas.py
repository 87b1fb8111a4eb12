"""Plain SymPy, whose answers are taken as given though it certifies none, and Triples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from importlib.metadata import version
from typing import Any

import sympy as sp
from claims import ARITHMETIC, Goal, Node, Relation, Unsupported, call, num, restrict
from common import Answer, portfolio

_RENAMED = {"abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling", "lambertw": "LambertW"}
_SPECIAL: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    "^": sp.Pow,
    "neg": lambda a: -a,
    "pi": lambda: sp.pi,
    "e": lambda: sp.E,
    "oo": lambda: sp.oo,
    "log2": lambda a: sp.log(a, 2),
    "log10": lambda a: sp.log(a, 10),
    "integral": lambda f, *limits: sp.Integral(f, limits),
    "sum": lambda f, *limits: sp.Sum(f, limits),
    "product": lambda f, *limits: sp.Product(f, limits),
}
_RELATIONS = {"<": sp.Lt, "<=": sp.Le, "==": sp.Eq, "!=": sp.Ne}


def _expression(node: Node, symbols: Mapping[str, Any]) -> Any:
    if node.op == "num":
        return sp.Rational(node.value.numerator, node.value.denominator)
    if node.op == "var":
        return symbols.get(node.name, sp.Symbol(node.name, real=True))
    if node.op in ("sum", "product"):
        symbols = {**symbols, node.args[1].name: sp.Symbol(node.args[1].name, integer=True)}
    function = _SPECIAL.get(node.op) or getattr(sp, _RENAMED.get(node.op, node.op))
    return function(*(_expression(arg, symbols) for arg in node.args))


def _node(expression: Any) -> Node:
    if expression.is_Rational:
        return num(Fraction(expression.p, expression.q))
    if expression.is_Symbol:
        return Node("var", name=expression.name)
    if expression in (sp.pi, sp.E):
        return Node("pi" if expression == sp.pi else "e")
    if expression.is_Add or expression.is_Mul:
        return call("+" if expression.is_Add else "*", *map(_node, expression.as_two_terms()))
    name = type(expression).__name__
    if not expression.args or not (expression.is_Pow or expression.is_Function):
        raise NotImplementedError(name)
    names = {"Pow": "^", **{theirs: ours for ours, theirs in _RENAMED.items()}}
    return call(names.get(name, name), *map(_node, expression.args))


def derivative(node: Node) -> Node:
    """Carry out `diff(f, x)`, or leave it if the result is beyond the claims format."""
    try:
        return _node(_expression(node, {}))
    except NotImplementedError:
        return node


class Problem:
    def __init__(self, goal: Goal) -> None:
        self.symbols = {x: self.symbol(goal, x) for x in goal.variables}
        self.given = sp.And(*map(self.relation, goal.given))
        self.op = goal.show.op
        self.gap = _expression(goal.show.gap, self.symbols)

    @staticmethod
    def symbol(goal: Goal, name: str) -> Any:
        x, facts = Node("var", name=name), {"integer" if name in goal.integers else "real": True}
        for r in goal.given:
            if r.op in ("<", "<=") and r.right == x and not r.left.variables():
                low = _expression(r.left, {})
                if low.is_nonnegative:
                    facts["positive" if r.op == "<" or low.is_positive else "nonnegative"] = True
        return sp.Symbol(name, **facts)

    def relation(self, r: Relation) -> Any:
        return _RELATIONS[r.op](_expression(r.left, self.symbols), _expression(r.right, self.symbols))

    def verdict(self, gap: Any) -> bool | None:
        relation = _RELATIONS[self.op](0, gap)
        return bool(relation) if relation in (sp.true, sp.false) else None


def _evaluate(goal: Goal) -> bool | None:
    problem = Problem(goal)
    gap = problem.gap
    for step in (lambda g: g, lambda g: g.doit(), sp.simplify, sp.factor):
        gap = step(gap)
        if (verdict := problem.verdict(gap)) is not None:
            return verdict
    return gap.equals(0) if problem.op == "==" and not gap.free_symbols else None


def _ask(goal: Goal) -> bool | None:
    problem = Problem(goal)
    verdict: bool | None = sp.ask(_RELATIONS[problem.op](0, problem.gap), problem.given)
    return verdict


def _univariate(goal: Goal) -> tuple[Any, Any, Any]:
    x = sp.Symbol(goal.variables[0], real=True)
    sets = (_RELATIONS[r.op](0, _expression(r.gap, {})).as_set() for r in goal.given)
    return _expression(goal.show.gap, {}).doit(), x, sp.Intersection(sp.Reals, *sets)


def _solveset(goal: Goal) -> bool | None:
    gap, x, domain = _univariate(goal)
    failures = sp.solveset(sp.Not(_RELATIONS[goal.show.op](0, gap)), x, domain)
    if goal.integers & set(goal.variables):
        failures = failures.intersect(sp.Integers)
    empty: bool | None = None if failures.has(sp.ConditionSet) else failures.is_empty
    return empty


def _minimum(goal: Goal) -> bool | None:
    least = sp.minimum(*_univariate(goal))
    if least.is_extended_positive or (least.is_zero and goal.show.op == "<="):
        return True
    return False if least.is_extended_negative and not goal.integers & set(goal.variables) else None


def _attempt(method: Callable[[Goal], bool | None], goal: Goal) -> Answer:
    try:
        verdict = method(goal)
    except Exception as error:  # SymPy gives up by raising, with many types
        return Answer("unknown", type(error).__name__)
    if verdict is None:
        return Answer("unknown", "gave up")
    return Answer("proved" if verdict else "refuted", method.__name__[1:])


class SymPy:
    def __init__(self) -> None:
        self.version: str = sp.__version__
        x = sp.Symbol("x")
        sp.ask(sp.simplify(sp.sin(x) + x) > 0)  # loads modules that SymPy imports on first use

    def decide(self, goal: Goal, seconds: float) -> Answer:
        methods = [_evaluate, _ask]
        if len(goal.variables) == 1:
            methods += [_solveset, _minimum] if goal.show.op in ("<", "<=") else [_solveset]
        return portfolio([partial(_attempt, method, goal) for method in methods], seconds)


class Triples:
    """Exact sums of squares for algebraic claims. It proves `>=` only and never refutes."""

    def __init__(self) -> None:
        import triples

        self.triples = triples
        self.version = version("triples")

    def decide(self, goal: Goal, seconds: float) -> Answer:
        if "<" not in goal.show.op:
            raise Unsupported("an equation")
        native = {"sqrt", "abs", "min", "max", "pi", "e"}
        gap = restrict(goal.show.gap, native)
        return portfolio([partial(self.prove, goal, gap)], seconds)

    def prove(self, goal: Goal, gap: Node) -> Answer:
        symbols = {x: sp.Symbol(x) for x in goal.variables}
        margin = sp.Rational(1, 10**12) if goal.show.op == "<" else 0
        positive, zero = (
            [_expression(r.gap, symbols) for r in goal.given if r.op in ops] for ops in (("<", "<="), ("==",))
        )
        try:
            found = self.triples.sum_of_squares(_expression(gap, symbols) - margin, positive, zero)
        except Exception as error:
            return Answer("unknown", type(error).__name__)
        return Answer("unknown", "gave up") if found is None else Answer("proved", "sum of squares")
