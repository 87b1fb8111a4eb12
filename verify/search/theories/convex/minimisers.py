"""A fact that some point minimises an objective, turned into the first-order condition there.

The objective is taken apart into one function, which need not be smooth, and a rest that lies below a paraboloid.
"""

from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.search.theories.convex.functions import KnownFunction
from lemmacheck.verify.search.theories.prover import Way
from lemmacheck.verify.search.theories.script import Script, application
from lemmacheck.verify.search.theories.vectors.lengths import bounds_in
from lemmacheck.verify.search.theories.vectors.weighing import room_in
from lemmacheck.verify.trusted.theories.normal_form import Form
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, fresh, substitute
from lemmacheck.verify.trusted.written.operations import TRUE, conjuncts, make, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Term, subterms, variable


class TouchingParaboloid(NamedTuple):
    """Where the guard holds, the function lies above f(point) + <slope, u - point> - bend*|u - point|^2."""

    function: KnownFunction
    guard: Term
    point: Term
    slope: Term
    bend: Term


def _by_atom(sequent: Sequent, objective: Term, u: Term) -> dict[Term, Term]:
    """The coefficient of each product of atoms that depend on u."""
    parts: dict[Term, Form] = {}
    for (monomial, word), weight in sequent.normaliser.form(objective).items():
        if moving := tuple(item for item in monomial if u.value in item[0].free):
            key = sequent.normaliser.term({(moving, word): fmpq(1)}, REAL)
            parts.setdefault(key, {})[tuple(item for item in monomial if item not in moving), word] = weight
    return {atom: sequent.normaliser.term(form, REAL) for atom, form in parts.items()}


def _partner(sequent: Sequent, atom: Term, u: Term) -> Term | None:
    """The w for which the atom is <w, u>."""
    if atom is u:
        return ONE
    others = [arg for arg in atom.args if u.value not in arg.free]
    return others[0] if atom.op == "dot" and u in atom.args and others else None


def minimum_in(sequent: Sequent, fact: Term, functions: list[KnownFunction]) -> TouchingParaboloid | None:
    u = variable(fresh("u", sequent.symbols, fact.args[0].value.sort))
    *_, body = conjuncts(at(fact.args[1], u)) or [TRUE]
    if body.op != "<=":
        return None
    candidates = (x for x in subterms(fact.args[1]) if not x.loose and x.sort == u.sort and x.op != "num")
    point = next((x for x in candidates if sequent.normal(substitute(body, {u.value: x})) is TRUE), None)
    if point is None:
        return None
    body = next((bound.squared for bound in bounds_in(sequent, body)), body)
    slopes, bends, rest = [], [], {}
    for atom, weight in _by_atom(sequent, room_in(body), u).items():
        if atom is sequent.normal(make("mul" if u.sort == REAL else "dot", u, u)):
            slopes.append(times(2, weight, point))
            bends.append(weight)
        elif partner := _partner(sequent, atom, u):
            slopes.append(times(weight, partner))
        else:
            rest[atom] = weight
    known = {sequent.normal(at(each.term, u)): each for each in functions if each.term.value.sort == u.sort}
    for atom in [atom for atom in rest if atom in known and known[atom].smoothness]:
        if len(rest) > 1:
            weight = rest.pop(atom)
            slopes.append(times(weight, known[atom].gradient(point)))
            bends.append(make("div", times(weight, known[atom].smoothness or ZERO), TWO))
    if len(rest) == 1 and (atom := next(iter(rest))) in known:
        function, scale = known[atom], rest[atom]
    else:
        moduli = (times(weight, known[atom].modulus or ZERO) for atom, weight in rest.items() if atom in known)
        whole = total(times(weight, atom) for atom, weight in rest.items())
        is_convex = all(known[atom].modulus for atom in rest if atom in known)
        function, scale = KnownFunction(bind(u.value, whole), sequent.normal(total(moduli)) if is_convex else None), ONE
    slope, bend = (sequent.normal(make("div", x, scale)) for x in (make("neg", total(slopes, u.sort)), total(bends)))
    return TouchingParaboloid(function, fact.args[0], point, slope, bend)


def add_optimality(script: Script, minimum: TouchingParaboloid, way: Way) -> None:
    """`way` proves the premises of the theorems."""
    function, guard, point, slope, bend = minimum
    values = function.values(p=guard, x=point, s=slope, c=bend, mu=function.modulus or ZERO)
    is_free, sequent = guard.args[0] is TRUE, script.sequent

    def add(name: str, **more: Term) -> None:
        step = application(script.sequent, f"{name}/{function.space}", **values | more)
        if not script.sequent.has(step.instance(script.sequent)[1]):
            script.add(step, way)

    if is_free and function.has_gradient(sequent, point):
        add("stationary")
    elif function.is_differentiable:
        add("no-way-down")
    else:
        if is_free and function.steepness:
            add("lipschitz-subgradient", L=function.steepness)
        if sequent.normal(total([times(2, bend), function.modulus or ZERO])) is not ZERO:
            add("optimality")
