"""Choosing the method for a goal with many kinks or a network: its exact pieces, its chords, or bounds."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations

from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.networks.bounds import BULKY, by_bounds, has_network, offer_steepest
from lemmacheck.verify.search.tactics.networks.chords import differences
from lemmacheck.verify.trusted.kernel.algebra.pieces import KINKS, NotPiecewise, pieces
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules.breakpoints import Breakpoints, Chord
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, Step
from lemmacheck.verify.trusted.terms.tree import Expr, by_name, fresh, subterms

_FEWEST_KINKS = 4  # with fewer, taking each branch in turn does as well


def _kinks(*terms: Expr) -> int:
    return sum(part.op in KINKS and bool(part.free) for part in subterms(*terms))


def _piecewise_parts(fact: Expr, x: Expr) -> tuple[Expr, ...]:
    """The largest parts with kinks that look like piecewise polynomials in x."""
    found = []

    def unread(term: Expr) -> tuple[Expr, ...]:
        if x not in term.free or term.op in ("integral", "sum", "product", "diff", "rootof"):
            return ()
        with suppress(NotPiecewise):
            # The first piece shows most failures. An outer abs is left alone, as it may hold a curve.
            if term.free == x.free and term.op != "abs" and next(pieces([term], x, None, None)):
                found.append(term)
                return ()
        return term.args

    list(subterms(fact, into=unread))
    return tuple(term for term in found if _kinks(term))


def _exact_steps(goal: Subgoal) -> Iterator[Step]:
    names = by_name(goal.target.free)
    if not 0 < len(names) <= 3 or _kinks(goal.target) < _FEWEST_KINKS:
        return
    present = set(subterms(goal.target))
    for x, y in permutations(names, 2):
        for function in _piecewise_parts(goal.target, x):
            step = Chord(function, x, y, fresh("slope", goal.case.variables))
            if step.difference in present:
                yield step
    if len(names) == 1 and _kinks(*(terms := _piecewise_parts(goal.target, names[0]))) >= _kinks(goal.target) - 2:
        yield Breakpoints(terms, names[0])


def by_network_structure(goal: Subgoal) -> Tactic | None:
    exact = next(_exact_steps(goal), None)
    is_network = goal.is_inequality and has_network(goal.target)
    for difference in differences(goal.target) if is_network else ():
        offer_steepest(goal, difference)
    if is_network and not isinstance(exact, Chord):
        is_bulky = goal.target.size >= BULKY and goal.is_bounded
        if (proof := by_bounds(goal, is_last_resort=is_bulky and not exact)) or (is_bulky and not exact):
            return lambda _: proof
    if exact:
        with suppress(Rejected):
            paved = dict.fromkeys(range(-len(apply(goal.case, exact)), 0), _on_a_piece)
            return partial(Subgoal.by, step=exact, keep=paved, then=paved)
    return None


def _on_a_piece(goal: Subgoal) -> Proof | None:
    return (pave(goal, 8) if len(goal.case.variables) == 1 else None) or goal.solve()
