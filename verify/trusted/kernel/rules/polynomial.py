"""Z3 on the polynomial problem that remains when every other subterm is replaced by an unknown.

Z3's functions are total, so it never sees a division or a root: only sums, products, and what is true of each unknown
at every point of the case. Only terms that are defined at all those points get an unknown.
"""

from functools import cache
from itertools import combinations
from math import lcm
from typing import Any, NamedTuple

from flint import ctx, fmpq

from lemmacheck.numerics.certified.interval import NEGATIVES, POSITIVES, REALS, Interval, to_rational
from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, branches, cos
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, literals
from lemmacheck.verify.trusted.terms.tree import Expr, integer_value, needed_arguments, subterms

_HIGHEST_POWER = 200
_RELATIONS = {"lt0": "<", "le0": "<=", "eq0": "=", "ne0": "distinct"}


def _numeral(value: fmpq) -> str:
    size = f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size


def _power(base: str, exponent: int) -> str:
    require(exponent <= _HIGHEST_POWER, "a power is too high")
    return f"(* 1.0 1.0{(' ' + base) * exponent})"


class _Translation:
    def __init__(self, case: Case, integers: bool) -> None:
        self.case, self.integers = case, integers
        self.lines: list[str] = []
        self.names: dict[Expr, str] = {}
        self._roots: dict[Expr, str] = {}
        self._unknowns: list[Expr] = []
        self._orders: dict[Expr, int] = {}
        facts = [fact for fact in case.facts if self._is_safe(fact)]
        for part in subterms(*(test for fact in facts for test in literals(fact)), into=needed_arguments):
            if part.op == "pow" and part.args[1].op == "num":
                self._orders[part.args[0]] = lcm(self._orders.get(part.args[0], 1), int(part.args[1].value.q))
        for fact in facts:
            self._assert(self._formula(fact))
        self._relate_unknowns()

    def _is_safe(self, formula: Expr) -> bool:
        return all(test.op != "singular" and self.case.undefined(test.args[0]).is_nowhere for test in literals(formula))

    def _assert(self, text: str) -> None:
        self.lines.append(f"(assert {text})")

    def _declare(self, whole: bool = False) -> str:
        name = f"u{len(self.lines)}"
        self.lines.append(f"(declare-const {name} {'Int' if whole else 'Real'})")
        return f"(to_real {name})" if whole else name

    def _formula(self, formula: Expr) -> str:
        op = formula.op
        if op in CONNECTIVES:
            return f"({op} {'true' if op == 'and' else 'false'} {' '.join(map(self._formula, formula.args))})"
        if op in _RELATIONS:
            return f"({_RELATIONS[op]} {self._term(formula.args[0])} 0.0)"
        if not self.integers or (op == "integer" and formula.args[0].op == "var" and formula in self.case.facts):
            return "true"
        test = f"(is_int {self._term(formula.args[0])})"
        return test if op == "integer" else f"(not {test})"

    def _term(self, term: Expr) -> str:
        if term.op == "num":
            return _numeral(term.value)
        if term not in self.names:
            text = self._polynomial(term)
            if text is None:
                return self._unknown(term)
            self.names[term] = f"d{len(self.lines)}"
            self.lines.append(f"(define-fun {self.names[term]} () Real {text})")
        return self.names[term]

    def _polynomial(self, term: Expr) -> str | None:
        op, args = term.op, term.args
        if op in ("add", "mul", "neg"):
            return f"({ {'add': '+', 'mul': '*', 'neg': '-'}[op] } {' '.join(map(self._term, args))})"
        if op == "div" and args[1].op == "num" and args[1].value != 0:
            return f"(* {_numeral(1 / args[1].value)} {self._term(args[0])})"
        if op == "var" and self._orders.get(term, 1) > 1 and not self.integers:
            return _power(self._root(term), self._orders[term])
        if op == "pow" and args[1].op == "num" and args[1].value > 0:
            if (whole := integer_value(args[1])) is not None:
                return _power(self._term(args[0]), whole)
            exponent = args[1].value * self._orders.get(args[0], 1)
            return _power(self._root(args[0]), int(exponent.p)) if exponent.q == 1 else None
        return None

    def _root(self, base: Expr) -> str:
        """The base has a fractional power that is defined, so it is not negative."""
        if base not in self._roots:
            root = self._roots[base] = self._declare()
            self._assert(f"(>= {root} 0.0)")
            self._assert(f"(= {_power(root, self._orders[base])} {self._term(base)})")
        return self._roots[base]

    def _unknown(self, term: Expr) -> str:
        name = self.names[term] = self._declare(self.integers and self.case.is_whole(term))
        self._unknowns.append(term)
        span = self.case.enclose(term)
        if term.op == "var" and not self.case.is_whole(term):
            # The facts state a variable's range exactly; a rounded copy would only slow Z3 down.
            span |= POSITIVES if span.lo >= 0 else NEGATIVES if span.hi <= 0 else REALS
        self._assert_range(name, span, 12 if term.free else 40)
        if term.op == "div":
            self._assert(f"(= (* {name} {self._term(term.args[1])}) {self._term(term.args[0])})")
        elif term.op in ("floor", "ceil"):
            gap = (
                f"(- {self._term(term.args[0])} {name})"
                if term.op == "floor"
                else f"(- {name} {self._term(term.args[0])})"
            )
            self._assert(f"(and (<= 0.0 {gap}) (< {gap} 1.0))")
        if term.op in ("div", "log"):
            self._assert(self._formula(FUNCTIONS[term.op].domain(*term.args)))
        options = branches(term)
        if options and all(self._is_safe(test) and self.case.undefined(value).is_nowhere for test, value in options):
            cases = [f"(and {self._formula(test)} (= {name} {self._term(value)}))" for test, value in options]
            self._assert(f"(or {' '.join(cases)})")
        return name

    def _assert_range(self, name: str, span: Interval, bits: int) -> None:
        with ctx.workprec(bits):
            ends = span.lo.lower(), span.hi.upper()
        for end, relation, is_open in zip(ends, "><", (span.lo_open, span.hi_open), strict=True):
            value = to_rational(end)
            if value is not None and value.height_bits() < 256:
                self._assert(f"({relation}{'' if is_open else '='} {name} {_numeral(value)})")

    def _relate_unknowns(self) -> None:
        for a, b in combinations(list(self._unknowns), 2):
            if a.op == b.op and a.op in FUNCTIONS and FUNCTIONS[a.op].rising and (a.free or b.free):
                x, y, fx, fy = map(self._term, (a.args[0], b.args[0], a, b))
                self._assert(f"(and (= (< {x} {y}) (< {fx} {fy})) (= (= {x} {y}) (= {fx} {fy})))")
        for sine in self._unknowns:
            if sine.op == "sin" and cos(*sine.args) in self.names:
                squares = (_power(self.names[wave], 2) for wave in (sine, cos(*sine.args)))
                self._assert(f"(= 1.0 (+ {' '.join(squares)}))")


class Z3Answer(NamedTuple):
    step: "Polynomial | None"
    satisfiable: bool = False
    model: Any = None  # a function from a variable to Z3's value for it, as a hint for a search


@cache
def _over_reals() -> Any:
    """The simplex method is ten times as fast as nlsat on a piecewise-linear problem."""
    import z3

    return z3.Then("simplify", z3.Cond(z3.Probe("is-qflra"), z3.Tactic("qflra"), z3.Tactic("qfnra-nlsat")))


def ask_z3(case: Case, *, integers: bool, seconds: float | None) -> Z3Answer:
    """If Z3 finds no solution, the answer holds a step that the kernel will not check again."""
    import z3

    step = Polynomial(integers)
    if not case.is_evidently_empty:
        translation = _Translation(case, integers)
        solver = z3.Solver() if integers else _over_reals().solver()
        if seconds is not None:
            solver.set(timeout=max(1, round(seconds * 1000)))
        try:
            solver.from_string("\n".join(translation.lines))
            result = solver.check()
        except z3.Z3Exception as error:
            raise Rejected(f"Z3 failed: {error}") from None
        if result != z3.unsat:
            return Z3Answer(None, result == z3.sat, (solver, translation.names))
    memo.vouch(case, step)
    return Z3Answer(step)


class Polynomial(Step, frozen=True):
    integers: bool  # if not, integers are relaxed to reals

    def trusted(self) -> tuple[str, ...]:
        return ("Z3's answer that a polynomial problem has no solution",)

    def subcases(self, case: Case) -> list[Case]:
        require(ask_z3(case, integers=self.integers, seconds=None).step, "Z3 did not rule out a solution")
        return []
