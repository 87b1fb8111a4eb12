"""The order in which methods are tried on a goal: forced steps, a look for a point, direct methods, then plans."""

from lemmacheck.verify.search.approaches import by_plans
from lemmacheck.verify.search.counterexamples import has_low_point, has_sampled_point
from lemmacheck.verify.search.shapes import hardness, is_slow, parts, roots_in, roundings, transcendentals, unknowns
from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.algebra import cones
from lemmacheck.verify.search.tactics.algebra.radicals import by_rational_bounds
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.boxes.sieve import by_sieve
from lemmacheck.verify.search.tactics.calculus.one_variable import along_the_line
from lemmacheck.verify.search.tactics.lemmas import with_lemmas
from lemmacheck.verify.search.tactics.normalise import forced_steps, restatements
from lemmacheck.verify.search.tactics.normalise.forced_steps import normal_forms, simplified
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import without_rounding
from lemmacheck.verify.search.tactics.relaxation import by_relaxing
from lemmacheck.verify.search.tactics.structure import by_structure
from lemmacheck.verify.trusted.kernel.rules.logic import Evident
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import SIGNS

_DEEPEST = 150


def solve(goal: Subgoal) -> Proof | None:
    case, search = goal.case, goal.search
    if case.is_evidently_empty:
        return Proof(Evident())
    if case in search.proofs:
        return search.proofs[case]
    if (
        search.tried.get(case, -1) >= goal.effort
        or case in search.open
        or len(search.open) > _DEEPEST
        or not case.facts
    ):
        return None
    search.check_time()
    search.open.add(case)
    interruptions = search.interruptions
    try:
        proof = _attack(goal)
    finally:
        search.open.discard(case)
    if proof:
        search.proofs[case] = proof
    elif search.interruptions == interruptions or not goal.depth:
        search.tried[case] = max(search.tried.get(case, -1), goal.effort)
    return proof


def _attack(goal: Subgoal) -> Proof | None:
    if tactic := by_structure(goal):
        return tactic(goal)
    if move := forced_steps.forced_move(goal):
        return move()
    if has_sampled_point(goal):
        return None
    # A wave's sign is seen between exact bounds such as pi/2, which |x| <= pi/2 hides.
    if any(term.op in ("sin", "cos", "tan") for term in parts(*goal.case.facts)):
        if (opening := forced_steps.open_given(goal)) and (proof := opening(goal)):
            return proof
    if proof := _before_the_givens_change(goal):
        return proof
    if move := forced_steps.substitute_equation(goal):
        return move()
    if move := forced_steps.split_given(goal):
        several = sum(fact.op == "or" for fact in goal.case.facts) > 1 and goal.is_algebraic
        return (by_z3(goal) if several else None) or move()
    if goal.target.op not in SIGNS:
        return simplified(goal, _give_up) or pave(goal, 50 * 3**goal.effort) or by_z3(goal)
    if goal.touches and goal.target.size < 400 and (proof := simplified(goal, _give_up, (goal.target,))):
        return proof
    is_derived = goal.depth or goal.trail
    if is_derived and goal.target.size < 400 and all(_is_simpler(tidy, goal) for tidy in normal_forms(goal)):
        return simplified(goal, Subgoal.solve)
    kinks = forced_steps.kinks(goal.target)
    if any(term.op == "binomial" and len(term.free) > 1 for term in kinks):
        if proof := goal.deeper().within(0.15 * 2.5**goal.effort, by_relaxing):
            return proof
    suits_the_sieve = goal.target.size > 150 and len(goal.case.variables) > 2 and goal.is_bounded and not goal.touches
    if kinks and len(kinks) <= 6 + 2 * goal.effort and not suits_the_sieve:
        if len(goal.case.variables) > 1 and goal.is_algebraic and (proof := pave(goal, 2) or _in_normal_form(goal)):
            return proof
        return pave(goal, 1) or forced_steps.split_kink(goal, kinks[-1]) or _directly(goal)
    if tactic := restatements.positive_bases(goal):
        return pave(goal, 12 if goal.is_bounded else 1) or tactic(goal)
    # Where floors and ceilings are all that is beyond algebra, Z3 does better.
    if goal.is_inequality and transcendentals(goal.term) != roundings(goal.term) and (tactic := without_rounding(goal)):
        if proof := goal.deeper().within(0.15 * 2.5**goal.effort, tactic):
            return proof
    if (proof := _directly(goal)) or has_low_point(goal):
        return proof
    return by_plans(goal) if goal.depth else goal.within(0.15 * 2.5**goal.effort, by_plans)


def _is_simpler(tidy: Subgoal, goal: Subgoal) -> bool:
    if goal.depth and tidy.target.free < goal.target.free:
        return True
    if len(goal.case.variables) < 2 or goal.is_algebraic or not tidy.is_inequality:
        return False
    has_factors = restatements.is_product(tidy) or restatements.is_product(goal)
    return hardness(tidy.term) < hardness(goal.term) - 10 or (has_factors and tidy.case is not goal.case)


def _give_up(goal: Subgoal) -> None:
    """For steps that are worth taking only if they close the goal."""


def _before_the_givens_change(goal: Subgoal) -> Proof | None:
    """Lemmas match the terms as written, and solving an equation would spoil a symmetry."""
    if not goal.depth and (tactic := with_lemmas(goal, _from_lemmas)) and (proof := tactic(goal.deeper())):
        return proof
    if not goal.is_algebraic or not goal.is_inequality or len(goal.case.variables) < 3 or goal.trail:
        return None
    if len(roots_in(goal.term)) > 1 and goal.effort and not goal.depth and goal.target.size < 400:
        if proof := goal.deeper().within(0.1 * 2.5**goal.effort, by_rational_bounds):
            return proof
    return simplified(goal, _along_rays) if cones.lone_coupling(goal) else None


def _from_lemmas(goal: Subgoal) -> Proof | None:
    return by_z3(goal) or _in_normal_form(goal) or (goal.solve() if goal.effort > 1 else None)


def _along_rays(goal: Subgoal) -> Proof | None:
    tactic = cones.along_rays(goal) if goal.is_inequality else None
    return tactic(goal) if tactic else None


def _directly(goal: Subgoal) -> Proof | None:
    """The methods that need no choice of argument."""
    if is_slow(goal.target):
        # Each box would cost a quadrature or a long sum.
        return _in_normal_form(goal) or (pave(goal, 1 + 4**goal.effort // 4) if len(goal.case.variables) == 1 else None)
    if len(goal.case.variables) == 1:
        return _on_a_line(goal)
    if not goal.is_bounded or goal.touches:
        return _in_normal_form(goal) or pave(goal, (2 if goal.depth else 4) * 3**goal.effort)
    small = goal.target.size < (150 if goal.depth else 60)
    if proof := pave(goal, 24 if small else 2):
        return proof
    # Boxes seldom close next to a singular edge.
    is_singular = small and not goal.case.without(goal.target).enclose(goal.term).is_bounded
    suits_algebra = goal.is_algebraic or goal.depth or is_singular
    if small and (proof := simplified(goal, _by_algebra if suits_algebra else _give_up)):
        return proof
    if (proof := by_sieve(goal, 0.02)) or has_low_point(goal):
        return proof
    proof = by_sieve(goal, (0.03 if is_singular or goal.depth else 0.1 if small else 0.6) * 3**goal.effort)
    if not proof and not goal.search.sifters.get(goal.case):
        proof = pave(goal, 100 * 3**goal.effort)
    return proof or (_in_normal_form(goal) if goal.target.size < 300 else None)


def _is_algebraic_at_heart(goal: Subgoal) -> bool:
    """A derivative's transcendental parts often cancel, and a function of exp(x) alone is as good as algebraic."""
    written = {term.op for term in unknowns(goal.term)}
    if not goal.depth and written != {"var"} and not written <= {"exp", "sinh", "cosh", "tanh", "sigmoid"}:
        return False
    return all(
        tidy.is_algebraic or len(unknowns(tidy.target.args[0])) == 1
        for tidy in normal_forms(goal)
        if tidy.is_inequality
    )


def _on_a_line(goal: Subgoal) -> Proof | None:
    if goal.target.size < 600 and _is_algebraic_at_heart(goal) and (proof := pave(goal, 4) or _in_normal_form(goal)):
        return proof
    return (along_the_line(goal) if goal.target.op != "ne0" else None) or _in_normal_form(goal)


def _in_normal_form(goal: Subgoal) -> Proof | None:
    return simplified(goal, _by_algebra)


def _by_algebra(goal: Subgoal) -> Proof | None:
    if goal.target.op not in SIGNS or forced_steps.forced_move(goal) or forced_steps.substitute_equation(goal):
        return goal.solve()
    if goal.is_inequality and not restatements.is_product(goal) and (proof := cones.by_cones(goal)):
        return proof
    if goal.is_inequality and restatements.is_all_logarithms(goal.term) and (tactic := restatements.exponentials(goal)):
        if proof := goal.deeper().within(0.1 * 2**goal.effort, tactic):
            return proof
    if goal.is_algebraic or len(unknowns(goal.term)) == 1:
        return by_z3(goal)
    return by_z3(goal, share=0.25) if goal.target.size < 100 else None
