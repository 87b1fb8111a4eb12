"""Limits: by an expansion where that holds for all the parameters at once, and otherwise by a squeeze."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from lemmacheck.verify.search.theories.analysis.points import parameter_facts
from lemmacheck.verify.search.theories.analysis.suggestions import suggested_values
from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT
from lemmacheck.verify.search.theories.functionals.lifting import at_a_point
from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.prover import ROUTINE, Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.limits import Converges, Expanded
from lemmacheck.verify.trusted.theories.logic import Either
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, for_all
from lemmacheck.verify.trusted.written.operations import OO, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, Term, variable

LIMITS = ("limit", "sequence_limit")


def _known_value(sequent: Sequent, term: Term) -> Term | None:
    values = (x.args[1] for x in sequent.facts if x.op == "==" and sequent.normal(x.args[0]) is sequent.normal(term))
    return next(values, None) if sequent.has(make("finite", term)) else None


def add_limit(script: Script, term: Term) -> Term | None:
    """Adds that it exists, and its value, which is returned."""
    if _known_value(script.sequent, term) is None:
        is_found = script.add(Expanded(term, tuple(parameter_facts(script.sequent))))
        if not is_found and script.prover.effort > ROUTINE:
            _squeezed(script, term)
    return _known_value(script.sequent, term)


def value_of_limit(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    script = Script(prover, sequent)
    return script.progress if add_limit(script, term) else None


def _reaches(term: Term) -> Iterator[Term]:
    """How far out, or how near, the body is likely to be defined."""
    sizes = [make("abs", variable(x)) for x in sorted(term.free, key=str) if x.sort == REAL and not x.inputs]
    for far in dict.fromkeys([ONE, total([3, *(times(2, size) for size in sizes)]), make("exp", total([9, *sizes]))]):
        yield far if term.args[1].sort != REAL else over(ONE, far)
    if term.args[1].sort == REAL:
        yield over(make("abs", term.args[1]), TWO)


def _by_branches(prover: Prover, value: Term, sequent: Sequent) -> Proved | None:
    if value.op in ("max", "min"):
        return prover.by(sequent, Either(compare(value.args[0], "<=", value.args[1])), prover.fully)
    return prover.fully(sequent)


def _squeezed(script: Script, term: Term) -> bool:
    """Towards the value that the claim suggests, at the rate 1/x."""
    prover, (function, place) = script.prover, term.args
    if place is not OO:
        return False
    name, extra = ("squeeze", {}) if term.op == "limit" else ("squeeze-a-sequence", {"n": ONE})
    for value, reach in product(islice(suggested_values(prover, term), 1), islice(_reaches(term), 2)):
        start, rate = reach if term.op == "limit" else make("ceil", reach), over(times(reach, reach), POINT)
        is_close = compare(make("abs", minus(at(function, POINT), value)), "<=", rate)
        if holds_in_examples(prover, script.sequent, for_all(PLACE, compare(start, "<", POINT), is_close)):
            if script.apply(
                name,
                at_a_point(prover, partial(_by_branches, prover, value)),
                f=function,
                g=bind(PLACE, rate),
                a=start,
                c=value,
                **extra,
            ):
                return True
    return False


def is_existence(sequent: Sequent) -> bool:
    return sequent.goal.op in ("real", "finite") and sequent.goal.args[0].op in LIMITS


def by_convergence(prover: Prover, sequent: Sequent) -> Proved | None:
    script, (term,) = Script(prover, sequent), sequent.goal.args
    if add_limit(script, term) is None:
        return None
    if sequent.goal.op == "finite":
        return script.finish(prover.scalar)
    ways = (prover.by(script.sequent, Converges(reach), prover.routinely) for reach in _reaches(term))
    return script.finish(lambda _: next(filter(None, ways), None))
