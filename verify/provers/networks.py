"""Goals with a network in them, which are too bulky for algebra and are met by bounds alone."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import permutations

from flint import arb

from lemmacheck.numerics.interval import Empty
from lemmacheck.verify.kernel.case import Case
from lemmacheck.verify.kernel.core import apply
from lemmacheck.verify.kernel.rules.logic import Branch, Forget
from lemmacheck.verify.kernel.rules.steepness import Steepness
from lemmacheck.verify.kernel.rules.step import Proof, Rejected
from lemmacheck.verify.language.functions import branches
from lemmacheck.verify.language.logic import all_of
from lemmacheck.verify.language.tree import Expr, by_name, linear_parts, node, number, substitute, subterms
from lemmacheck.verify.provers.boxes import pave
from lemmacheck.verify.provers.goal import BOTH, MAIN, Goal
from lemmacheck.verify.provers.space import by_sieve

BULKY = 400  # nodes, beyond which no other method is tried
_SMALL = 100
Box = dict[Expr, tuple[float, float]]


@lru_cache(maxsize=256)
def has_network(term: Expr) -> bool:
    """A guess: several activations, and weights that were floats; or else very many activations."""
    parts = list(subterms(term)) if term.size > 20 else []
    activations = sum(part.op in ("relu", "tanh", "sigmoid", "exp", "erf") and bool(part.free) for part in parts)
    weights = sum(part.op == "num" and int(part.value.q).bit_count() == 1 and part.value.q > 4096 for part in parts)
    return activations >= 16 or (activations >= 2 and weights >= 5)


def box_of(case: Case, names: frozenset[Expr]) -> Box | None:
    with suppress(Empty):
        box = {x: (float(case.enclose(x).lo), float(case.enclose(x).hi)) for x in by_name(names)}
        if box and all(abs(end) < 1e100 for ends in box.values() for end in ends):
            return box
    return None


def chords(term: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """f, x and y for each |f(x) - f(y)| in the term, other than |x - y|."""
    for part in subterms(term):
        if part.op == "abs" and len(part.free) == 2 and part.args[0].op == "add" and len(part.args[0].args) == 2:
            function, other = part.args[0].args
            for x, y in permutations(by_name(part.free)):
                if function.args and function.free == {x} and other is -substitute(function, {x: y}):
                    yield function, x, y


def beside(x: Expr, y: Expr, place: float, box: Box) -> dict[Expr, arb]:
    """The ends of a very short chord."""
    lo, hi = box[x]
    return {x: arb(place), y: (arb(place) + (hi - lo) * (1 if 2 * place < lo + hi else -1) * arb((1, -60))).mid()}


def _peak(goal: Goal, box: Box) -> list[float] | None:
    """Where the target seems to be true."""
    # numpy is loaded only for the claims that need it.
    from lemmacheck.verify.provers.floats import highest

    height, place = highest(-goal.term, all_of(*goal.case.without(goal.target).facts), box)
    return place if height > 0 else None


def _by_steepness(goal: Goal) -> Proof | None:
    weights = linear_parts(goal.term)
    for function, x, y in chords(goal.term):
        bound = sum(weights.get(node("abs", a - b), 0) for a, b in ((x, y), (y, x)))
        step = Steepness(goal.target, function, x, y, number(bound))
        with suppress(Rejected):
            apply(goal.case, step)
            for _, steep in goal.subgoals(step):
                if (box := box_of(steep.case, x.free)) and (place := _peak(steep, box)):
                    goal.offer(beside(x, y, place[0], box))
            return goal.by(step)
    return None


def by_bounds(goal: Goal, is_last_resort: bool) -> Proof | None:
    if any(chords(goal.term)):
        return _by_steepness(goal)
    box = box_of(goal.case, goal.case.variables)
    if box is None:
        return None
    if goal.search.is_new("peak", goal.case) and (place := _peak(goal, box)):
        goal.offer(dict(zip(box, map(arb, place), strict=True)))
    if len(box) == 1 and goal.target.size < _SMALL and (proof := _by_taylor_models(goal)):
        return proof
    proof = by_sieve(goal, goal.search.time_left() if is_last_resort else 0.3 * 3**goal.effort)
    # Floating point cannot resolve a very narrow spike or margin, but balls can.
    return proof or (pave(goal, 100 * 3**goal.effort) if is_last_resort and len(box) == 1 else None)


def _by_taylor_models(goal: Goal) -> Proof | None:
    """Each sign of an outer abs is taken over the whole range, so that the models see no kink."""

    def paved(side: Goal) -> Proof | None:
        return pave(side, 400)

    def regardless(condition: Expr, side: Goal) -> Proof | None:
        return side.by(Forget((condition,)), MAIN, then=paved)

    outer = next((part for part in linear_parts(goal.term) if part.op == "abs"), None)
    if outer is None:
        return paved(goal)
    options = branches(outer) or []
    tactics = {k: partial(regardless, condition) for k, (condition, _) in enumerate(options, start=-2)}
    return goal.by(Branch(outer), BOTH, [{outer: value} for _, value in options], tactics)
