"""A rate for all n, by induction on a potential that falls.

The bound is a multiple of the first squared distance to some point z. What the steps have not yet used up of it is a
like multiple of the present distance to z, from an iterate or from the point that the momentum aims at.
"""

from collections.abc import Iterator
from itertools import islice, permutations, product
from typing import NamedTuple

from flint import fmpq

from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.sums import induction
from lemmacheck.verify.search.theories.sums.indices import ranged_in
from lemmacheck.verify.search.theories.vectors.classics import squared_length
from lemmacheck.verify.search.theories.vectors.lengths import bounds_in, measured_in
from lemmacheck.verify.search.theories.vectors.parameters import Parameters
from lemmacheck.verify.search.theories.vectors.weighing import Weighing, room_in
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import INTEGER, ONE, REAL, TWO, ZERO, Term, subterms, symbols_of

_MOST_POTENTIALS = 4
_SHARES = (fmpq(1), fmpq(1, 2), fmpq(1, 4))


class Start(NamedTuple):
    """The goal's bound holds the squared distance from `first` to `centre`, times `factor`."""

    first: Term
    centre: Term
    factor: Term


def _is_iterate(term: Term) -> bool:
    return term.op == "apply" and term.value.inputs == (INTEGER,) and term.sort.kind == "vector" and not term.loose


def _factor(sequent: Sequent, square: Term) -> Term | None:
    """Of a product of atoms in the goal's room."""
    normaliser = sequent.normaliser
    if len(form := normaliser.form(square)) != 1:
        return None
    (((wanted, _), scale),) = form.items()
    room = normaliser.form(room_in(sequent.goal)).items()
    parts = {(tuple(x for x in m if x not in wanted), word): c / scale for (m, word), c in room if {*wanted} <= {*m}}
    parameters = Parameters(normaliser, ())
    return parameters.term(parameters.coefficient(normaliser.term(parts, REAL)), is_oriented=False) if parts else None


def _starts(sequent: Sequent) -> Iterator[Start]:
    for fact in (sequent.goal, *(x for x in sequent.facts if x.op in ("<", "<=") and not x.random)):
        for length in measured_in(sequent, fact):
            first = next((x for x in subterms(length) if _is_iterate(x) and not x.args[0].free), None)
            if first is None:
                continue
            centres = (sequent.normal(minus(first, times(sign, length.args[0]))) for sign in (1, -1))
            centre = next((x for x in centres if first not in subterms(x)), None)
            bound = next((each.squared for each in bounds_in(sequent, fact)), fact).args[1]
            if centre and (factor := _factor(sequent, make("dot", first, first) if fact is sequent.goal else bound)):
                yield Start(first, centre, factor)


def _aims(prover: Prover, sequent: Sequent, n: Term, start: Start) -> Iterator[Term]:
    """Points at step n that a step moves only along gradients, or else the iterate itself."""
    names = sorted((x for x in symbols_of(*sequent.facts) if x.inputs == (INTEGER,)), key=lambda x: x.name)
    iterates = [make("apply", n, value=x) for x in names if x.sort == start.first.sort]
    gaps = [(x, minus(y, x)) for x, y in permutations(iterates, 2)]
    gaps += [(x, minus(x, rewritten(x, {n: minus(n, 1)}))) for x in iterates]
    scalars = [make("apply", k, value=x) for x in names if x.sort == REAL for k in (n, minus(n, 1))]
    reaches = [make("div", total([n, k]), TWO) for k in (2, 1, 0, -1)]
    reaches += [x for a in scalars for x in (a, minus(a, 1), make("div", ONE, a))]
    points = [*iterates, *(total([x, times(reach, gap)]) for (x, gap), reach in product(gaps, reaches))]
    # The steps round n need not be among those that the givens describe, so this is only a sketch.
    sketch = sequent.showing(compare(ZERO, "<=", ONE))
    facts = (x for x in sequent.facts if x.op == "forall" and x.args[0].value.sort == REAL)
    steps = (at(x.args[1], total([n, k])) for x in facts for k in (0, -1, 1))
    reading = Weighing(prover, sketch.adding(*steps)).reading
    is_found = False
    for point in points:
        move = reading.reduced(reading.combination(minus(rewritten(point, {n: total([n, 1])}), point)))
        if len(move) == 1:
            is_found = True
            yield point
    if not is_found or len(iterates) == 1:
        yield make("apply", n, value=start.first.value)


def _potentials(prover: Prover, sequent: Sequent, n: Term) -> Iterator[Term]:
    goal = sequent.goal
    for start in islice(_starts(sequent), 1):
        is_geometric = any(x.op in ("pow", "exp") and n.value in x.args[-1].free for x in subterms(start.factor))
        factor = sequent.normal(rewritten(start.factor, {n: start.first.args[0]})) if is_geometric else start.factor
        aims = list(dict.fromkeys(_aims(prover, sequent, n, start)))
        for share, aim in product(_SHARES, aims):
            unused = times(
                share, factor, squared_length(minus(aim, start.centre) if start.centre.op != "zero" else aim)
            )
            yield make(goal.op, total([goal.args[0], unused]), goal.args[1])


def is_rate(sequent: Sequent) -> bool:
    goal = sequent.goal
    if goal.op != "<=" or ranged_in(goal) or not any(_is_iterate(x) and x.args[0].free for x in subterms(goal)):
        return False
    has_values = any(atom.op == "apply" for atom in atoms_of(sequent.normal(goal)))
    return has_values and induction.is_recursive(sequent) and any(_starts(sequent))


def by_potential(prover: Prover, sequent: Sequent) -> Proved | None:
    n = induction.counters(sequent)[0]
    if (least := next(induction.earliest_steps(prover, sequent, n), None)) is None:
        return None
    # An example only comes near to meeting a given about all points, so it may speak against a true statement.
    potentials = list(_potentials(prover, sequent, n))
    plausible = [x for x in potentials if holds_in_examples(prover, sequent, x)] or potentials[:1]
    for statement in plausible[:_MOST_POTENTIALS]:
        if found := induction.induced(prover, sequent, n, rewritten(statement, {n: induction.K}), least):
            return found
    return None
