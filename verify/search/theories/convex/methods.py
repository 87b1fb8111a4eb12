"""This subject's rows of the schedule."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby, permutations

from lemmacheck.verify.search.theories.convex import functions, means, rates
from lemmacheck.verify.search.theories.convex.functions import KnownFunction, functions_in, points_of
from lemmacheck.verify.search.theories.convex.minimisers import add_optimality, minimum_in
from lemmacheck.verify.search.theories.functionals.lifting import not_nested
from lemmacheck.verify.search.theories.prover import ROUTINE, Method, Proved, Prover, new_name
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import add_equal_values
from lemmacheck.verify.search.theories.vectors.inequalities import ComparisonProver
from lemmacheck.verify.search.theories.vectors.lengths import mixed_norm_offers
from lemmacheck.verify.search.theories.vectors.methods import is_about_vectors
from lemmacheck.verify.search.theories.vectors.offers import (
    all_instances,
    ground_terms,
    instances,
    is_about_points,
    prepare,
)
from lemmacheck.verify.search.theories.vectors.weighing import COMPARISONS, Offered, Weighing
from lemmacheck.verify.trusted.theories.logic import Generic, InTurn, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at
from lemmacheck.verify.trusted.written.operations import compare, make, minus
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Term, subterms


def _pointwise_facts(sequent: Sequent) -> list[Term]:
    """About all vectors, or about all numbers at which a function with properties is looked at."""
    named = {x for each in functions_in(sequent) if each.space == "real" for x in each.term.free if x.inputs}
    return [x for x in sequent.facts if is_about_points(x) or (x.op == "forall" and not named.isdisjoint(x.free))]


def _premise(prover: Prover, minima: tuple[Term, ...], sequent: Sequent) -> Proved | None:
    """Of a theorem about a minimum, which must not lead back to that theorem."""
    goal, again = sequent.goal, partial(_premise, prover, minima)
    if sequent.has(goal):
        return prover.scalar(sequent)
    if goal.op == "and":
        return prover.by(sequent, InTurn(), again)
    if goal.op == "forall":
        return prover.by(sequent, Generic(new_name(sequent, "t" if goal.args[0].value.sort == REAL else "u")), again)
    found = (
        ComparisonProver(prover, partial(_offers, with_minima=False)).prove(sequent) if goal.op in COMPARISONS else None
    )
    return found or prover.by(sequent, Without(minima), prover.fully)


def _add_minima(script: Script) -> None:
    known = functions_in(script.sequent)
    minima = {x: found for x in _pointwise_facts(script.sequent) if (found := minimum_in(script.sequent, x, known))}
    for minimum in minima.values():
        add_optimality(script, minimum, partial(_premise, script.prover, tuple(minima)))


def _add_coincidences(script: Script, function: KnownFunction, terms: list[Term]) -> list[Term]:
    """The function's points, without those that the equations make equal to an earlier one."""
    points = points_of(script.sequent, function.term, terms)
    if function.space == "real" or not any(x.op == "==" and x.args[0].sort.sizes for x in script.sequent.facts):
        return points
    reading, first = Weighing(script.prover, script.sequent).reading, dict[str, Term]()
    for point in points:
        old = first.setdefault(repr(sorted(reading.reduced(reading.combination(point)).items())), point)
        if old is not point:
            add_equal_values(script, compare(at(function.term, point), "==", at(function.term, old)), point, old)
            if function.is_differentiable and not function.is_map:
                add_equal_values(script, compare(function.gradient(point), "==", function.gradient(old)), point, old)
    return list(first.values())


def _lowest_points(sequent: Sequent, function: KnownFunction, points: list[Term]) -> list[Term]:
    """Where a gradient step from each point of the goal leads, which is where a lower bound on f says most."""
    if not function.smoothness:
        return []
    own = points_of(sequent, function.term, [sequent.goal])[:2]
    return [minus(x, make("div", function.gradient(x), function.smoothness)) for x in own]


def _offers(script: Script, *, with_minima: bool = True) -> Iterator[list[Offered]]:
    if with_minima:
        prepare(script)
        _add_minima(script)
    known = functions_in(script.sequent)
    general = _pointwise_facts(script.sequent)
    common = all_instances(script, general)
    terms = [*ground_terms(script.sequent), *(each.fact for each in common)]
    points = {function: _add_coincidences(script, function, terms) for function in known}
    common += (x for each in known for x in functions.bounded_gradients(script.sequent, each, points[each]))
    common += mixed_norm_offers(terms) if known else ()
    if any(len(each) > functions.FEW_POINTS for each in points.values()):
        tiers = {each: functions.widening_pairs(script.sequent, each.term, points[each]) for each in known}
        if all(first != last for first, *_, last in tiers.values()):
            kinds = [functions.interpolation_offers if each.smoothness else functions.simple_offers for each in known]
            for chosen, _ in groupby(zip(*tiers.values(), strict=True)):
                own = (kind(script, each, pairs) for kind, each, pairs in zip(kinds, known, chosen, strict=True))
                yield [*common, *chain(*own)]
            return
    pairs = {each: list(permutations(points[each], 2)) for each in known}
    simple = [*common, *(x for each in known for x in functions.simple_offers(script, each, pairs[each]))]
    simple += means.offers_under_means(script, simple)
    yield simple
    if sharp := [x for each in known for x in functions.interpolation_offers(script, each, pairs[each])]:
        yield [*simple, *sharp, *means.offers_under_means(script, sharp)]
        if script.prover.effort > 0:
            yield [*common, *sharp]
    for function in known:
        bounds = [fact for fact in general if not function.term.free.isdisjoint(x for x in fact.free if x.inputs)]
        if bounds and (lowest := _lowest_points(script.sequent, function, points[function])):
            steps = zip(points_of(script.sequent, function.term, [script.sequent.goal]), lowest, strict=False)
            more = [function.offer(script.sequent, "descent", 1, x=x, y=y) for x, y in steps]
            yield [*simple, *more, *(x for fact in bounds for x in instances(script, fact, lowest))]


def is_about_functions(sequent: Sequent) -> bool:
    if sequent.goal.op not in COMPARISONS:
        return False
    stated = (x for fact in sequent.facts for x in subterms(fact) if x.op in functions.PROPERTIES or is_about_points(x))
    named = {symbol for fact in stated for symbol in fact.free if symbol.inputs or symbol.sort.sizes}
    if not named:
        return False
    atoms = atoms_of(sequent.normal(sequent.goal))
    return is_about_vectors(sequent) or any(
        x.op in ("apply", "diff", "E", "minimum", "maximum") and not named.isdisjoint(x.free) for x in atoms
    )


def by_properties(prover: Prover, sequent: Sequent) -> Proved | None:
    return ComparisonProver(prover, _offers).prove(sequent)


def _is_consequence(sequent: Sequent) -> bool:
    goal = sequent.goal
    is_gradient = goal.op == "finite" and goal.args[0].op in ("grad", "diff")
    return is_gradient or goal.op in ("convex", "strongly_convex", "differentiable")


def by_stronger_property(prover: Prover, sequent: Sequent) -> Proved | None:
    """That a gradient exists, or that a function has a property which another of its properties implies."""
    goal, script = sequent.goal, Script(prover, sequent)
    term = goal.args[0].args[0] if goal.op == "finite" else goal.args[0]
    function = next((x for x in functions_in(sequent) if sequent.normal(x.term) is sequent.normal(term)), None)
    if function is None or function.is_map:
        return None
    if goal.op == "convex" and function.modulus:
        function.apply(script, "weaker-modulus")
    elif goal.op == "strongly_convex" and function.modulus is goal.args[1] is ZERO:
        function.apply(script, "convex-has-modulus-zero")
    elif function.smoothness:
        function.apply(script, "smooth-is-differentiable")
    if goal.op == "finite" and function.is_differentiable:
        function.apply(script, "gradient-exists", x=goal.args[0].args[1])
    return script.finish(prover.scalar) if script.sequent.has(goal) else None


def by_chords(prover: Prover, sequent: Sequent) -> Proved | None:
    script, (term, *modulus) = Script(prover, sequent), sequent.goal.args
    function = KnownFunction(term, modulus[0] if modulus else ZERO)
    if not script.apply(f"chords/{function.space}", prover.fully, **function.values()):
        return None
    return script.finish(prover.scalar) if modulus or function.apply(script, "weaker-modulus") else None


def with_constants(prover: Prover, sequent: Sequent) -> Proved | None:
    script, missing = Script(prover, sequent), functions.missing_constant(sequent)
    if missing is None:
        return None
    function, name = missing
    more = {"L": function.steepness} if function.steepness and name.startswith("lipschitz") else {}
    return script.finish() if function.apply(script, name, **more) else None


FIRST = [Method(with_constants, lambda sequent: functions.missing_constant(sequent) is not None, 0)]
METHODS = [
    Method(by_stronger_property, _is_consequence, ROUTINE),
    Method(by_chords, lambda sequent: sequent.goal.op in ("convex", "strongly_convex"), 0),
    Method(not_nested(rates.by_potential), rates.is_rate, 0),
    Method(by_properties, is_about_functions, 0),
]
