"""Powers and integrals change their nature where a base, an exponent or a limit reaches an edge. Each side of the edge,
and the edge itself, is then a case of its own."""

from collections.abc import Iterator

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.shapes import is_bound
from lemmacheck.verify.search.subgoal import BOTH, Subgoal, Tactic
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import is_integer, less
from lemmacheck.verify.trusted.terms.tree import Expr, subterms

_MOST_EDGES = 6


def _edges(goal: Subgoal) -> Iterator[Expr]:
    """Terms that may be zero."""
    case, terms = goal.case, list(subterms(goal.target))
    powers = [term for term in terms if term.op == "pow" and term.args[1].free]
    yield from (term.args[0] for term in powers if term.args[0].free <= case.variables)
    for term in terms:
        if term.op == "integral" and any(part.op in ("div", "pow", "log") for part in subterms(term.args[0])):
            yield from term.args[2:]
    in_powers = frozenset[Expr]().union(*(term.free for term in powers))
    for fact in goal.study.region.case.facts:
        if fact.op == "le0" and is_bound(fact) and fact.free <= in_powers and is_integer(*fact.free) not in case.facts:
            yield -fact.args[0]


def _apart(goal: Subgoal, edges: list[Expr]) -> Proof | None:
    """An edge itself has a variable fewer, and is left to the search."""
    if not edges:
        return goal.solve()
    edge, *rest = edges
    signs = goal.case.signs(edge)
    if len(signs) == 1:
        return _apart(goal, rest)
    step = Cut(less(edge, 0) if signs == interval.NONPOSITIVE else less(0, edge))
    others = (lambda side: _apart(side, edges)) if len(signs) == 3 else Subgoal.solve
    return goal.by(step, BOTH, then={-1: lambda inside: _apart(inside, rest), -2: others})


def off_the_edges(goal: Subgoal) -> Tactic | None:
    edges = [edge for edge in dict.fromkeys(_edges(goal)) if edge.free and len(goal.case.signs(edge)) > 1]
    return (lambda start: _apart(start, edges)) if 0 < len(edges) <= _MOST_EDGES else None
