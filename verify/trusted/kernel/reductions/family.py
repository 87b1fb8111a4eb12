"""A family of points that defeats every value of the unknowns."""

from contextlib import suppress

from flint import arb

from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import Values
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.trusted.kernel.enclose.point import Point, Undecided, Undefined
from lemmacheck.verify.trusted.kernel.reductions.problem import PROVED, Goal, Problem, Reduction, Status, Witness
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.logic import (
    CONNECTIVES,
    FALSE,
    SIGNS,
    TRUE,
    all_of,
    any_of,
    at_most,
    is_integer,
    less,
    negate,
)
from lemmacheck.verify.trusted.terms.tree import ONE, OO, Expr, is_infinite, node, substitute, subterms, total
from lemmacheck.verify.trusted.terms.well_formed import sort_of

Separated = dict[Expr, Expr]  # a sum of products: each factor that is free of t, with the one that has t alone


def _times(a: Expr, b: Expr) -> Expr:
    return a if b is ONE else b if a is ONE else node("mul", a, b)


def _gathered(pairs: list[tuple[Expr, Expr]]) -> Separated:
    found: Separated = {}
    for fixed, moving in pairs:
        found[fixed] = node("add", found[fixed], moving) if fixed in found else moving
    return found


def _separated(term: Expr, t: Expr) -> Separated:
    """Nothing cancels, so the term is defined where all the factors are."""
    if term.free <= {t} or t not in term.free:
        return {ONE: term} if term.free <= {t} else {term: ONE}
    if term.op not in ("add", "neg", "mul", "div"):
        raise NoExpansion
    first, *others = (_separated(arg, t) for arg in term.args)
    if term.op == "add":
        return _gathered([pair for part in (first, *others) for pair in part.items()])
    if term.op == "neg":
        return {fixed: node("neg", moving) for fixed, moving in first.items()}
    if term.op == "div":
        if len(others[0]) > 1:
            raise NoExpansion
        ((fixed, moving),) = others[0].items()
        others = [{ONE if fixed is ONE else node("div", ONE, fixed): node("div", ONE, moving)}]
    for other in others:
        first = _gathered([(_times(a, c), _times(b, d)) for a, b in first.items() for c, d in other.items()])
    return first


class FarOut:
    """What is true for all large integers t."""

    def __init__(self, t: Expr, reach: int, order: int) -> None:
        self.t = t
        self.expander = Expander(t, OO, -1, arb((1, reach)), order, Evaluator({}))

    def signs(self, term: Expr) -> frozenset[int]:
        """Of a term in t alone. Raises NoExpansion unless it is sure to be defined."""
        # Expansions take it for granted that what is free of t is defined.
        try:
            for part in subterms(term, into=lambda part: part.args if self.t in part.free else ()):
                if not part.free and sort_of(part) == "term":
                    Point().value(part)
        except (Undefined, Undecided):
            raise NoExpansion from None
        return self.expander.relative_range(self.expander.expand(term)).signs

    def condition(self, formula: Expr) -> Expr:
        """A formula free of t. Wherever it is true, so is this one from some t on."""
        if self.t not in formula.free:
            return formula
        if formula.op in CONNECTIVES:
            return (all_of if formula.op == "and" else any_of)(*map(self.condition, formula.args))
        term = formula.args[0]
        with suppress(NoExpansion):
            if term.free != {self.t}:
                return self._by_leading_part(formula.op, _separated(term, self.t))
            signs = self.signs(term)
            if formula.op == "integer":
                return TRUE if case_of([is_integer(self.t), at_most(1, self.t)]).is_whole(term) else FALSE
            return TRUE if formula.op in SIGNS and signs <= SIGNS[formula.op] else FALSE
        return FALSE

    def _by_leading_part(self, op: str, parts: Separated) -> Expr:
        """Divided by a part of constant sign, the term has a limit, and in the end it has that limit's sign."""
        signs = [self.signs(moving) for moving in parts.values()]
        for lead, sign in zip(parts.values(), signs, strict=True):
            if op in SIGNS and sign in ({1}, {-1}):
                with suppress(NoExpansion):
                    limits = [limit(node("div", moving, lead), self.expander) for moving in parts.values()]
                    if not any(map(is_infinite, limits)):
                        end = needing(total([a * b for a, b in zip(limits, parts, strict=True)]), parts)
                        end = end if sign == {1} else -end
                        return any_of(*(less(*(0, end)[::side]) for side in (-1, 1) if side in SIGNS[op]))
        return FALSE


class Family(Reduction, frozen=True):
    """For all values of the unknowns that meet the requirements, the point is a counterexample once t is large."""

    point: Values
    t: Expr
    reach: int = 40
    order: int = 4

    def goals(self, problem: Problem) -> list[Goal]:
        point, t, givens = dict(self.point), self.t, problem.sorted_givens()
        require(problem.unknowns and not problem.has_functions, "not a problem about unknowns alone")
        require(t.op == "var" and sort_of(t) == "term" and t not in problem.statement.variables, "t is not fresh")
        require(point.keys() == set(problem.variables), "these are not the variables")
        require(all(sort_of(value) == "term" and value.free <= {t} for value in point.values()), "not terms in t")
        moving = {x for x, value in point.items() if value.free}
        require(all(moving.isdisjoint(unknown.depends) for unknown in problem.unknowns), "an unknown moves with t")
        require(2 <= self.reach < 1 << 16, "not a reach")
        tail = FarOut(t, self.reach, self.order)
        for value in point.values():
            tail.signs(value)
        failure = all_of(*givens.plain, *givens.hypotheses, negate(all_of(*problem.statement.links)))
        condition = tail.condition(substitute(failure, point))
        require(condition is not FALSE, "the statement was not shown to fail along the family")
        return [Goal(Problem(problem.stating(givens.requirements, [condition], point).statement), PROVED)]

    def status(self, last: Status) -> Status:
        return "refuted"

    def witness(self, last: Witness | None) -> Witness | None:
        return dict(self.point)
