"""Goals with a network in them, which are too bulky for algebra and are met by bounds alone."""

from contextlib import suppress
from functools import lru_cache, partial
from math import inf, ulp

from flint import fmpq

from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.search.shapes import is_piecewise_linear, parts
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Subgoal
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.boxes.sieve import by_sieve
from lemmacheck.verify.search.tactics.networks.chords import NetworkDifference, differences, steepest_chord
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.logic import Branch, Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import Replace
from lemmacheck.verify.trusted.kernel.rules.steepness import Steepness
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.functions import branches
from lemmacheck.verify.trusted.terms.logic import all_of, is_integer, less
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, by_name, linear_parts, node, number, subterms

BULKY = 400  # nodes, beyond which no other method is tried
_SMALL = 100
_KINKS, _MOST_KINKS = ("relu", "abs", "min", "max"), 20
Box = dict[Expr, tuple[float, float]]


@lru_cache(maxsize=256)
def has_network(term: Expr) -> bool:
    """A guess: several activations, and weights that were floats; or else very many activations."""
    parts = list(subterms(term)) if term.size > 20 else []
    activations = sum(part.op in ("relu", "tanh", "sigmoid", "exp", "erf") and bool(part.free) for part in parts)
    weights = sum(part.op == "num" and int(part.value.q).bit_count() == 1 and part.value.q > 4096 for part in parts)
    return activations >= 16 or (activations >= 2 and weights >= 5)


def box_of(case: Case, names: frozenset[Expr]) -> Box | None:
    """Just inside the ranges, so that a point on a face meets the givens exactly."""
    with suppress(Empty):
        box = {x: (float(case.enclose(x).lo), float(case.enclose(x).hi)) for x in by_name(names)}
        is_real = not any(is_integer(x) in case.facts for x in names)
        if box and is_real and all(abs(end) < 1e100 for ends in box.values() for end in ends):
            return {
                x: (min(lo + 4 * ulp(lo or hi), hi), max(hi - 4 * ulp(hi or lo), lo)) for x, (lo, hi) in box.items()
            }
    return None


def interior(case: Case) -> Expr:
    """Its facts, with room for rounding where they cut across the box."""
    is_slanted = [fact.op in ("lt0", "le0") and len(fact.free) > 1 for fact in case.facts]
    pairs = zip(case.facts, is_slanted, strict=True)
    return all_of(*(less(fact.args[0], fmpq(-1, 10**13)) if slanted else fact for fact, slanted in pairs))


def _offer_peak(goal: Subgoal, box: Box) -> None:
    # numpy is loaded only for the claims that need it.
    from lemmacheck.verify.search.sampling.floats import highest

    height, place = highest(-goal.term, interior(goal.case.without(goal.target)), box)
    if height > 0:
        goal.offer(place)


def offer_steepest(goal: Subgoal, difference: NetworkDifference) -> None:
    with suppress(Rejected):
        if goal.search.is_new("peak", goal.case):
            goal.offer(steepest_chord(difference, goal.case, []))


def by_steepness(goal: Subgoal, difference: NetworkDifference) -> Proof | None:
    distance, bound = max(linear_parts(goal.term).items(), key=lambda entry: entry[1])
    return goal.by(Steepness(goal.target, *difference, distance, number(bound)))


def _has_few_pieces(goal: Subgoal) -> bool:
    """Piecewise linear, in several variables. Boxes would have to shrink to the margin all along each kink."""
    terms = [term for term in parts(goal.term) if term.free]
    return (
        is_piecewise_linear(goal.term)
        and len(goal.target.free) > 1
        and sum(term.op in _KINKS for term in terms) <= _MOST_KINKS
    )


def _by_pieces(goal: Subgoal) -> Proof | None:
    """Z3 knows max, but not relu."""
    term = next((term for term in reversed(parts(goal.term)) if term.op == "relu" and term.free), None)
    if term is None:
        return by_z3(goal, share=20)
    written = node("max", term.args[0], ZERO)
    return goal.by(Replace(term, written), MAIN, [{term: written}], _by_pieces)


def by_bounds(goal: Subgoal, is_last_resort: bool) -> Proof | None:
    if difference := next(differences(goal.term), None):
        return by_steepness(goal, difference)
    box = box_of(goal.case, goal.case.variables)
    if box is None:
        return None
    if goal.search.is_new("peak", goal.case):
        _offer_peak(goal, box)
    if _has_few_pieces(goal) and (proof := _by_pieces(goal)):
        return proof
    if len(box) == 1 and goal.target.size < _SMALL and (proof := _by_taylor_models(goal)):
        return proof
    proof = by_sieve(goal, inf if is_last_resort else 0.3 * 3**goal.effort)
    # Floating point cannot resolve a very narrow spike or margin, but balls can.
    return proof or (pave(goal, 100 * 3**goal.effort) if is_last_resort and len(box) == 1 else None)


def _by_taylor_models(goal: Subgoal) -> Proof | None:
    """Each sign of an outer abs is taken over the whole range, so that the models see no kink."""

    def paved(side: Subgoal) -> Proof | None:
        return pave(side, 400)

    def regardless(condition: Expr, side: Subgoal) -> Proof | None:
        return side.by(Forget((condition,)), MAIN, then=paved)

    outer = next((part for part in linear_parts(goal.term) if part.op == "abs"), None)
    if outer is None:
        return paved(goal)
    options = branches(outer) or []
    tactics = {k: partial(regardless, condition) for k, (condition, _) in enumerate(options, start=-2)}
    return goal.by(Branch(outer), BOTH, [{outer: value} for _, value in options], tactics)
