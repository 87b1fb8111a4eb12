"""The inequalities that a function's properties give between the points at which it is looked at."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from lemmacheck.verify.search.theories.script import Given, Script, application
from lemmacheck.verify.search.theories.vectors.offers import ground_terms, instances
from lemmacheck.verify.search.theories.vectors.weighing import COMPARISONS, Offered
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare, conjuncts, make, times
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Term, subterms, variable

PROPERTIES = ("convex", "strongly_convex", "smooth", "lipschitz", "differentiable")
FEW_POINTS = 5


class KnownFunction(NamedTuple):
    """A `lambda`, with the constants of its properties."""

    term: Term
    modulus: Term | None = None  # 0 if it is only convex
    smoothness: Term | None = None
    steepness: Term | None = None
    is_differentiable: bool = False

    @property
    def space(self) -> str:
        return str(self.term.value.sort.kind)

    @property
    def is_map(self) -> bool:
        return self.term.args[0].sort != REAL

    def gradient(self, point: Term) -> Term:
        return make("diff" if self.space == "real" else "grad", self.term, point)

    def has_gradient(self, sequent: Sequent, point: Term) -> bool:
        return self.is_differentiable or sequent.has(make("finite", self.gradient(point)))

    def values(self, **more: Given) -> dict[str, Given]:
        """For the names of the theorems."""
        constants = {"mu": self.modulus, "L": self.smoothness}
        return {"f": self.term, **{name: value for name, value in constants.items() if value}, **more}

    def apply(self, script: Script, name: str, **more: Given) -> bool:
        return script.apply(name if self.is_map else f"{name}/{self.space}", **self.values(**more))

    def offer(self, sequent: Sequent, name: str, rank: int, **more: Given) -> Offered:
        step = application(sequent, name if self.is_map else f"{name}/{self.space}", **self.values(**more))
        fact = next(part for part in conjuncts(step.instance(sequent)[1]) if part.op in COMPARISONS)
        return Offered(fact, lambda script: fact in script.sequent.facts or script.add(step), rank)


def functions_in(sequent: Sequent) -> list[KnownFunction]:
    found: dict[Term, KnownFunction] = {}
    for fact in (fact for fact in sequent.facts if fact.op in PROPERTIES):
        term, *constant = fact.args
        old = found.get(key := sequent.normal(term), KnownFunction(term))
        if fact.op == "convex":
            old = old._replace(modulus=old.modulus if old.modulus and old.modulus.op != "neg" else ZERO)
        elif fact.op == "strongly_convex" and constant[0].op == "neg":
            is_news = not old.modulus and make("smooth", term, *constant[0].args) not in sequent.facts
            old = old._replace(modulus=constant[0]) if is_news else old
        elif fact.op == "strongly_convex":
            old = old._replace(modulus=(old.modulus if constant[0] is ZERO else None) or constant[0])
        elif fact.op == "smooth":
            old = old._replace(smoothness=old.smoothness or constant[0], is_differentiable=True)
        elif fact.op == "lipschitz":
            old = old._replace(steepness=old.steepness or constant[0])
        found[key] = old._replace(
            is_differentiable=old.is_differentiable or (fact.op == "differentiable" and constant == [ONE])
        )
    return list(found.values())


def points_of(sequent: Sequent, function: Term, terms: Iterable[Term] | None = None) -> list[Term]:
    """Where the function, or one that it is made of, has a value or a gradient in the goal and the facts."""
    inside = [part for part in subterms(function) if part.op == "apply" and part.loose]
    places = {(part.value, k) for part in inside for k, arg in enumerate(part.args) if arg.loose}
    found: dict[Term, Term] = {}
    for part in subterms(*(ground_terms(sequent) if terms is None else terms)):
        if part.op in ("grad", "diff") and any(symbol in part.args[0].free for symbol, _ in places):
            points = part.args[1:]
        else:
            points = tuple(x for k, x in enumerate(part.args) if part.op == "apply" and (part.value, k) in places)
        for point in points:
            if not point.loose and point.sort == function.value.sort:
                found.setdefault(sequent.normal(point), point)
    return list(found.values())


def widening_pairs(sequent: Sequent, function: Term, points: Sequence[Term]) -> list[list[tuple[Term, Term]]]:
    """Three ever longer lists. Most proofs go from each iterate to the one before, and between each and the points that
    are no iterates. Most others go both ways, and to the points of the goal. The last list has all pairs."""

    def index(point: Term) -> int | None:
        is_iterate = point.op == "apply" and (number := sequent.normal(point.args[0])).op == "num"
        return int(number.value) if is_iterate else None

    def tier(x: Term, y: Term) -> int:
        i, j = indices[x], indices[y]
        if i is None or j is None or 0 <= i - j <= 1:
            return 0
        return 1 if j - i == 1 or x in named or y in named else 2

    indices, named = {point: index(point) for point in points}, points_of(sequent, function, [sequent.goal])
    tiers = {pair: tier(*pair) for pair in permutations(points, 2)}
    return [[pair for pair in tiers if tiers[pair] <= k] for k in range(3)]


def missing_constant(sequent: Sequent) -> tuple[KnownFunction, str] | None:
    """A function, and a theorem that says something about its constants which no fact says."""
    for function in (x for x in functions_in(sequent) if x.space == "vector" or not x.is_map):
        modulus, smoothness = function.modulus, function.smoothness
        if smoothness and modulus and modulus is not ZERO and not sequent.has(compare(modulus, "<=", smoothness)):
            return function, "curvatures"
        if smoothness and not any(sequent.has(compare(0, relation, smoothness)) for relation in ("<", "<=")):
            return function, "smooth-is-differentiable"
        if function.steepness and not any(sequent.has(compare(0, each, function.steepness)) for each in ("<", "<=")):
            return function, "lipschitz-map-constant" if function.is_map else "lipschitz-constant"
    return None


def _subgradients(script: Script, function: KnownFunction, x: Term, others: Sequence[Term]) -> Iterator[Offered]:
    plain = "supporting-line" if function.space == "real" else "supporting-plane"
    name = plain if function.modulus is ZERO else f"strong-subgradient/{function.space}"
    if script.apply(name, **function.values(x=x)):
        fact, slope = script.sequent.facts[-1], variable(script.witnesses[0])
        yield from instances(script, fact, others)
        if function.steepness:
            bend = make("div", make("neg", function.modulus or ZERO), TWO)
            yield function.offer(script.sequent, "lipschitz-subgradient", 1, x=x, s=slope, c=bend, L=function.steepness)


def simple_offers(script: Script, function: KnownFunction, pairs: Sequence[tuple[Term, Term]]) -> Iterator[Offered]:
    """The inequalities of the textbooks, from the first point of each pair to the second."""
    points = list(dict.fromkeys(x for pair in pairs for x in pair))
    for x in points if function.modulus else ():
        others = [y for first, y in pairs if first is x]
        if function.has_gradient(script.sequent, x):
            name = "above-the-tangent" if function.modulus is ZERO else "above-the-paraboloid"
            yield from (function.offer(script.sequent, name, 1, x=x, y=y) for y in others)
        elif others:
            yield from _subgradients(script, function, x, others)
    offer = partial(function.offer, script.sequent)
    if function.smoothness:
        yield from (offer("descent", 1, x=x, y=y) for x, y in pairs)
        bend = make("neg", function.smoothness)
        yield from (offer("above-the-paraboloid", 2, x=x, y=y, mu=bend) for x, y in pairs if not function.modulus)
    for x, y in combinations(points, 2):
        if function.smoothness and len(points) <= FEW_POINTS:
            yield offer("smooth", 2, x=x, y=y)
        if (
            function.steepness
            and (function.space == "vector" if function.is_map else not function.modulus)
            and {(x, y), (y, x)} & {*pairs}
        ):
            yield offer("lipschitz-map" if function.is_map else "lipschitz", 1, x=x, y=y, L=function.steepness)


def bounded_gradients(sequent: Sequent, function: KnownFunction, points: Sequence[Term]) -> Iterator[Offered]:
    if function.steepness and function.is_differentiable and not function.is_map:
        yield from (function.offer(sequent, "lipschitz-gradient", 1, x=x, L=function.steepness) for x in points)


def interpolation_offers(
    script: Script, function: KnownFunction, pairs: Sequence[tuple[Term, Term]]
) -> Iterator[Offered]:
    """All that is true of a smooth function at these points."""
    if not function.smoothness:
        return
    name, is_positive = "interpolation", script.sequent.showing(compare(0, "<", function.smoothness))
    if function.modulus is ZERO and script.prover.by_parameters(is_positive):
        name = "convex-interpolation"
    elif not function.modulus:
        function = function._replace(modulus=times(-1, function.smoothness))
    yield from (function.offer(script.sequent, name, 4, x=x, y=y) for x, y in pairs)
