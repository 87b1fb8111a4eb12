"""The two branch-and-bound peers with Python bindings: IBEX (through Codac) and LeanCert."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from importlib.metadata import version
from typing import Any, ClassVar

from claims import ARITHMETIC, Goal, Node, Unsupported, exp_log_powers, restrict
from common import Answer, box, candidate, enclose, negate, outer, pieces, portfolio

_IBEX_NATIVE = {
    *("pi", "e", "exp", "log", "sqrt", "abs", "min", "max", "floor", "ceil"),
    *(
        "sin",
        "cos",
        "tan",
        "asin",
        "acos",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "asinh",
        "acosh",
        "atanh",
    ),
}


def _doubles(lo: Fraction, hi: Fraction) -> list[float]:
    if max(abs(lo), abs(hi)) > 1e308:
        raise Unsupported("a number beyond double precision")
    a, b = float(lo), float(hi)
    return [
        a if a <= lo else math.nextafter(a, -math.inf),
        b if b >= hi else math.nextafter(b, math.inf),
    ]


class Ibex:
    """A stand-in for dReal: its branch-and-prune loop, over the library that dReal prunes with.

    An emptied search tree is a proof. A delta-satisfiable box ends the search, as in dReal, and
    counts only if its midpoint is a counterexample; otherwise a smaller delta is tried.
    """

    def __init__(self) -> None:
        import codac

        self.codac = codac
        self.version = f"codac {version('codac')}"

    def decide(self, goal: Goal, seconds: float) -> Answer:
        if not goal.variables:
            return portfolio([partial(self.solve, goal, None)], seconds)
        limits = [None, 10, 1000] if any(None in span for span in box(goal).values()) else [None]
        return portfolio([partial(self.solve, goal, limit) for limit in limits], seconds)

    def function(self, node: Node, goal: Goal, start: Any) -> Any:
        def text(node: Node) -> str:
            if node.op in ("num", "pi", "e"):
                lo, hi = _doubles(*enclose(node))
                return f"({lo!r})" if lo == hi else f"[{lo!r},{hi!r}]"
            if node.op == "var":
                return f"v_{node.name}"
            args = [text(arg) for arg in node.args]
            if node.op in ARITHMETIC:
                return f"({args[0]}{node.op}{args[1]})"
            if node.op != "^":
                return f"({ {'neg': '-', 'log': 'ln'}.get(node.op, node.op) }({','.join(args)}))"
            if (n := node.args[1].integer()) is not None:
                return f"({args[0]}^({n}))"
            least = self.function(node.args[0], goal, start).eval(start).lb()
            if least > 0:
                return f"exp({args[1]}*ln({args[0]}))"
            if least < -1e-12 and node.args[1].variables() & goal.integers:
                raise Unsupported("a variable power of a number that may be negative")
            return f"(exp({args[1]}*ln({args[0]}+[0,1e-300]))+[-1e-300,0])"  # keeps a zero base

        names = [f"v_{x}" for x in goal.variables] or ["unused"]
        return self.codac.Function(*names, text(restrict(node, _IBEX_NATIVE)))

    def solve(self, goal: Goal, limit: int | None) -> Answer:
        """With a `limit`, infinite ranges are cut short and only a refutation counts."""
        codac, ends = self.codac, []
        for span in box(goal).values():
            lo, hi = _doubles(*outer(span, limit or 0))
            ends.append([lo if span[0] or limit else -math.inf, hi if span[1] or limit else math.inf])
        start = codac.IntervalVector(ends or [[0, 0]])
        relations = [(r.op, r.gap) for r in goal.given]
        relations.append((negate(goal.show.op), Node("neg", (goal.show.gap,))))
        checks = [(op, self.function(gap, goal, start)) for op, gap in relations]
        contractors = [
            codac.CtcFwdBwd(f, codac.Interval(0, 0 if op == "==" else math.inf)) for op, f in checks if op != "!="
        ]
        whole = [i for i, x in enumerate(goal.variables) if x in goal.integers]
        for delta in (1e-3, 1e-6, 1e-9, 1e-12, 1e-15):
            found = self.search(start.copy(), checks, contractors, whole, delta)
            if found is None:
                return Answer("unknown") if limit else Answer("proved", f"delta {delta}")
            point = dict(zip(goal.variables, map(Fraction, found.mid()), strict=False))
            if (answer := candidate(goal, point)).decided:
                return answer
        return Answer("unknown", "delta-sat")

    def search(self, start: Any, checks: list[Any], contractors: list[Any], whole: list[int], delta: float) -> Any:
        stack, flip = [start], False
        while stack:
            b = stack.pop()
            while not b.is_empty():
                before = b.copy()
                for contractor in contractors:
                    contractor.contract(b)
                for i in whole:
                    b[i] = self.codac.integer(b[i])
                if b.is_empty() or before.rel_distance(b) < 0.01:
                    break
            if b.is_empty():
                continue
            values = [(op, f.eval(b)) for op, f in checks]
            if any(y.is_empty() or (op == "<" and y.ub() <= 0) or (op == "!=" and y.mag() == 0) for op, y in values):
                continue
            if all(y.diam() <= delta or (op != "==" and y.lb() > 0) for op, y in values):
                return b
            sides = [i for i in range(b.size()) if b[i].is_bisectable()]
            if not sides:
                return b
            flip = not flip
            halves = b.bisect(max(sides, key=lambda i: b[i].diam()))
            stack += halves[::-1] if flip else halves
        return None


class LeanCert:
    """Adaptive subdivision with enclosures from Lean's verified checker. Bounded boxes only."""

    NAMES: ClassVar = {"abs": "abs_", "min": "Min", "max": "Max"}
    NATIVE: ClassVar = {
        "exp",
        "log",
        "sqrt",
        "sin",
        "cos",
        "sinh",
        "cosh",
        "atan",
        "erf",
        "tan",
        "pi",
        *NAMES,
    }

    def __init__(self) -> None:
        import leancert

        self.lc = leancert
        self.version = version("leancert")

    def expression(self, node: Node) -> Any:
        if node.op in ("num", "var", "pi"):
            return self.lc.const(node.value) if node.op == "num" else self.lc.var(node.name or "pi")
        args = [self.expression(arg) for arg in node.args]
        if node.op in ARITHMETIC:
            return ARITHMETIC[node.op](*args)
        if node.op in ("neg", "^"):
            return -args[0] if node.op == "neg" else args[0] ** node.args[1].integer()
        if node.op == "tan":
            return self.lc.sin(*args) / self.lc.cos(*args)
        return getattr(self.lc.expr, self.NAMES.get(node.op, node.op))(*args)

    def decide(self, goal: Goal, seconds: float) -> Answer:
        ranges = box(goal)
        if any(None in span for span in ranges.values()) or "<" not in goal.show.op:
            raise Unsupported("an infinite range or an equation")
        f = self.expression(exp_log_powers(restrict(goal.show.gap, self.NATIVE)))
        parts = [ranges]
        if len(ranges) == 1:
            parts = [{x: piece} for x, span in ranges.items() for piece in pieces(span)]
        pi = {"pi": enclose(Node("pi"))}
        domains = [{x: outer(span, 0) for x, span in part.items()} | pi for part in parts]
        attempts = [partial(self.prove, goal, f, domains, depth) for depth in (14, 40)]
        return portfolio([attempts[0], partial(self.refute, goal, f, domains), attempts[1]], seconds)

    def prove(self, goal: Goal, f: Any, domains: list[Any], depth: int) -> Answer:
        floor: Any = Fraction(1, 10**60) if goal.show.op == "<" else 0
        config = self.lc.Config(taylor_depth=depth)
        splits = self.lc.AdaptiveConfig(max_splits=100_000, max_depth=60, min_width=0, parallel=False)
        with self.lc.Solver() as solver:
            check = partial(solver.verify_bound_adaptive, adaptive_config=splits, config=config)
            proved = all(check(f, domain, lower=floor).verified for domain in domains)
        return Answer("proved", "adaptive") if proved else Answer("unknown")

    def refute(self, goal: Goal, f: Any, domains: list[Any]) -> Answer:
        config = self.lc.Config(taylor_depth=20, tolerance=Fraction(1, 10**9))
        with self.lc.Solver() as solver:
            for domain in domains:
                result = solver.verify_bound(f, domain, lower=0, config=config, method="adaptive")
                point = getattr(result, "counterexample", None)
                if point and (answer := candidate(goal, point.values)).decided:
                    return answer
        return Answer("unknown")
