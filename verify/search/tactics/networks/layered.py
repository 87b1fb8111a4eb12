"""Where the search hands a statement or a goal over to bound propagation. numpy is loaded only then."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count, islice
from typing import TYPE_CHECKING, NamedTuple

from flint import arb

from lemmacheck.verify.runtime.deadline import off_the_clock
from lemmacheck.verify.search.stages import give_up
from lemmacheck.verify.search.subgoal import EVERY, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.networks.bounds import by_steepness, has_network, offer_steepest
from lemmacheck.verify.search.tactics.networks.chords import differences
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import Values
from lemmacheck.verify.trusted.kernel.rules.logic import Cases
from lemmacheck.verify.trusted.kernel.rules.propagation import AsFormulas
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, require
from lemmacheck.verify.trusted.terms.logic import all_of
from lemmacheck.verify.trusted.terms.tree import Expr, subterms
from lemmacheck.verify.trusted.terms.wiring import as_formula, can_be_written_out, networks_in

if TYPE_CHECKING:
    from lemmacheck.numerics.certified.quadratic_models import Floats

_MOST_FALSE_WITNESSES = 8  # then the two sides touch, or a fact was left out


@lru_cache(maxsize=256)
def has_layers(expr: Expr) -> bool:
    return any(network.free for network in networks_in(expr))


@lru_cache(maxsize=256)
def suits_propagation(expr: Expr) -> bool:
    """Of the networks that are formulas, those of one input, splines and small broken planes have exact methods."""
    if has_layers(expr):
        return True
    parts = [part for part in subterms(expr) if part.free] if has_network(expr) else []
    if any(part.op == "diff" or _is_step(part) for part in parts):
        return True
    return bool(parts) and len(expr.free) > 1 and not any(part.op in ("relu", "piecewise") for part in parts)


def _is_step(term: Expr) -> bool:
    return term.op == "piecewise" and len(term.free) > 1 and not any(value.free for value in term.args[::2])


class Bounded(NamedTuple):
    proof: Proof | None = None
    centre: Values = ()  # of the box, which may meet the givens


def bound_whole_case(case: Case, refute: Callable[[Values], None], check_time: Callable[[], None]) -> Bounded | None:
    """For the case in which a statement fails. `refute` is offered exact points, and raises if it takes one.

    It goes on until the time is up, since nothing else would do better. None if propagation does not apply.
    """
    facts = all_of(*case.facts)
    if not suits_propagation(facts) or next(differences(facts), None) or any(f.op == "integer" for f in case.facts):
        return None
    with off_the_clock():
        from lemmacheck.verify.search.tactics.networks.propagation import resumed
        from lemmacheck.verify.search.tactics.networks.witnesses import ExactBox
    with suppress(Rejected), resumed(case) as branching:
        box = ExactBox(case, branching.question)
        failures = count(1)

        def is_misleading(point: "Floats") -> bool:
            for values in islice(box.near(point, branching.attack), 3):
                refute(values)
            return next(failures) > _MOST_FALSE_WITNESSES

        return Bounded(branching.run(check_time, is_misleading), box.centre())
    return None


def _by_propagation(goal: Subgoal) -> Proof | None:
    """Raises Rejected unless the case is one for propagation."""
    with off_the_clock():
        from lemmacheck.verify.search.tactics.networks.propagation import resumed
    search, case, points = goal.search, goal.case, list[list[float]]()
    require(("propagation", case) not in search.spent, "it has been tried")

    def give_up_at(point: "Floats") -> bool:
        points.append(point.tolist())
        return True

    with resumed(case) as branching:
        proof = branching.run(search.check_time, give_up_at)
    for point in points:
        goal.offer(dict(zip(branching.question.variables, map(arb, point), strict=True)))
    if proof or points:
        return proof
    search.is_new("propagation", case)
    raise Rejected("a box has become too small to cut")


def _on_layers(goal: Subgoal) -> Proof | None:
    if goal.is_inequality and (difference := next(differences(goal.term), None)):
        if proof := by_steepness(goal, difference):
            return proof
        offer_steepest(goal, difference)
    else:
        with suppress(Rejected):
            return _by_propagation(goal)
    if proof := simplified(goal, give_up, (goal.target,)):
        return proof
    if choice := next((fact for fact in goal.case.facts if fact.op == "or"), None):
        return goal.by(Cases(choice), keep=() if choice is goal.target else EVERY)
    if goal.effort and can_be_written_out(*goal.case.facts):
        changes = {network: as_formula(network) for network in networks_in(goal.target)}
        return goal.by(AsFormulas(), MAIN, [changes])
    return None


def by_layers(goal: Subgoal) -> Tactic | None:
    """No other tactic knows a network that is kept as layers, so this has the last word on one."""
    facts = all_of(*goal.case.facts)
    if has_layers(facts):
        return _on_layers
    if suits_propagation(facts) and not next(differences(facts), None):
        with suppress(Rejected):
            return partial(lambda proof, _: proof, _by_propagation(goal))
    return None
