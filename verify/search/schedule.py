"""The order in which tactics are tried on a scalar goal, as tables of precondition, tactic, role and cost.

`SCHEDULE` is the whole: steps that lose nothing, a look for a counterexample, the methods that need no choice, and last
the arguments of `approaches`. To add a tactic, add a row here or there. The budgets are named in `effort`.
"""

from functools import partial

from lemmacheck.verify.search import conditions as it
from lemmacheck.verify.search import effort
from lemmacheck.verify.search.approaches import by_approaches
from lemmacheck.verify.search.counterexamples import has_low_point, has_sampled_point
from lemmacheck.verify.search.effort import Budget
from lemmacheck.verify.search.stages import (
    Found,
    Role,
    Schedule,
    Stage,
    ahead_of_its_turn,
    always,
    at_most_nodes,
    both,
    give_up,
    unless,
)
from lemmacheck.verify.search.subgoal import Subgoal, Tactic
from lemmacheck.verify.search.tactics.algebra import cones
from lemmacheck.verify.search.tactics.algebra.certificates import by_products, by_squares
from lemmacheck.verify.search.tactics.algebra.coordinates import in_gaps, in_shares
from lemmacheck.verify.search.tactics.algebra.half_angles import by_half_angles
from lemmacheck.verify.search.tactics.algebra.hoelder import by_hoelder
from lemmacheck.verify.search.tactics.algebra.homogeneous import by_homogenising
from lemmacheck.verify.search.tactics.algebra.radicals import by_rational_bounds
from lemmacheck.verify.search.tactics.algebra.smt import by_z3, by_z3_as_written
from lemmacheck.verify.search.tactics.algebra.symmetric import by_symmetric_functions
from lemmacheck.verify.search.tactics.algebra.tangent_lines import by_tangent_lines
from lemmacheck.verify.search.tactics.algebra.young import by_young
from lemmacheck.verify.search.tactics.boxes.charts import by_charts
from lemmacheck.verify.search.tactics.boxes.paving import pave
from lemmacheck.verify.search.tactics.boxes.sieve import by_sieve
from lemmacheck.verify.search.tactics.calculus.identities import by_differentiating, by_its_sine, within_half_a_turn
from lemmacheck.verify.search.tactics.calculus.isolation import special_function_alone
from lemmacheck.verify.search.tactics.calculus.one_variable import along_the_line
from lemmacheck.verify.search.tactics.lemmas import with_lemmas
from lemmacheck.verify.search.tactics.networks.breakpoints import by_network_structure
from lemmacheck.verify.search.tactics.networks.layered import by_layers
from lemmacheck.verify.search.tactics.normalise import forced_steps, restatements
from lemmacheck.verify.search.tactics.normalise.edges import off_the_edges
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.search.tactics.normalise.named_roots import with_named_roots
from lemmacheck.verify.search.tactics.normalise.opaque_subterms import without_rounding
from lemmacheck.verify.search.tactics.normalise.relations import by_relations
from lemmacheck.verify.search.tactics.normalise.relevance import with_nearby_givens
from lemmacheck.verify.search.tactics.relaxation import by_relaxing, by_the_binomial_theorem
from lemmacheck.verify.search.tactics.sums.bessel_integrals import known_bessel_integral
from lemmacheck.verify.search.tactics.sums.closed_forms import known_closed_form
from lemmacheck.verify.search.tactics.sums.remainders import as_a_remainder
from lemmacheck.verify.trusted.kernel.rules.logic import Evident
from lemmacheck.verify.trusted.kernel.step import Proof

TRY, GUESS, LAST = Role.TRY, Role.GUESS, Role.LAST
_Z3_SHARE_FOR_TRANSCENDENTALS = 0.25  # of its usual time, since taking them for unknowns seldom suffices
_Z3_SHARE_AS_WRITTEN = 0.4  # since the normal form has its turn too


def _paving(boxes: Budget, more: int = 0) -> Tactic:
    return lambda goal: pave(goal, more + boxes.whole(goal.effort))


def _sieve(seconds: Budget) -> Tactic:
    return lambda goal: by_sieve(goal, seconds.at(goal.effort))


def _in_normal_form(then: Tactic) -> Tactic:
    return partial(simplified, then=then)


def _as_an_identity(goal: Subgoal) -> Proof | None:
    return simplified(goal, give_up, (goal.target,))


def _has_no_sieve(goal: Subgoal) -> bool:
    return not goal.search.sifters.get(goal.case)


_FOR_POLYNOMIALS = Schedule(
    Stage(always, by_z3),
    Stage(it.has_several_variables, by_products),
    Stage(it.suits_squares, by_squares, TRY, effort.SQUARES),
)

# Eliminating one variable after another would multiply the facts, and lengthen them.
_ALL_AT_ONCE = Schedule(
    Stage(it.has_algebraic_facts, _FOR_POLYNOMIALS, LAST),
    Stage(always, by_products),
)

_BY_ALGEBRA = _in_normal_form(
    Schedule(
        Stage(it.has_a_step_due, Subgoal.solve, LAST),
        Stage(both(it.is_inequality, unless(restatements.is_product)), cones.by_cones),
        Stage(it.is_sum_of_logarithms, Found(restatements.exponentials), GUESS, effort.EXPONENTIATING),
        Stage(it.is_algebraic, _FOR_POLYNOMIALS, LAST),
        Stage(it.has_one_unknown, by_z3, LAST),
        Stage(at_most_nodes(effort.SMALL_FOR_Z3), partial(by_z3, share=_Z3_SHARE_FOR_TRANSCENDENTALS)),
    )
)

_WITH_SLOW_VALUES = Schedule(
    Stage(always, _BY_ALGEBRA),
    Stage(it.has_one_variable, _paving(effort.QUADRATURES, more=1)),
)

_IN_ONE_VARIABLE = Schedule(
    Stage(
        both(at_most_nodes(effort.LARGE_IN_ONE_VARIABLE), it.is_algebraic_at_heart),
        Schedule(Stage(always, _paving(effort.FEW_BOXES)), Stage(always, _BY_ALGEBRA)),
    ),
    Stage(unless(it.denies_an_identity), along_the_line),
    Stage(always, _BY_ALGEBRA),
)

_WHERE_BOXES_SELDOM_CLOSE = Schedule(
    Stage(always, _BY_ALGEBRA),
    Stage(it.is_nested, _paving(effort.BOXES_UNPROMISING_DERIVED), LAST),
    Stage(always, _paving(effort.BOXES_UNPROMISING)),
)

_ALGEBRA_BEFORE_THE_SIEVE = Schedule(
    Stage(lambda goal: goal.is_algebraic or goal.depth or it.has_a_singular_edge(goal), _BY_ALGEBRA, LAST),
    Stage(always, _in_normal_form(give_up)),
)

_SIEVING = Schedule(
    Stage(lambda goal: goal.depth or it.has_a_singular_edge(goal), _sieve(effort.SIEVE_UNPROMISING), LAST),
    Stage(it.is_small, _sieve(effort.SIEVE_SMALL), LAST),
    Stage(always, _sieve(effort.SIEVE_LARGE)),
)

_IN_A_BOX = Schedule(
    Stage(it.is_small, _paving(effort.BOXES_FOR_A_SMALL_GOAL)),
    Stage(unless(it.is_small), _paving(effort.TWO_BOXES)),
    Stage(both(it.is_small, unless(it.suits_the_sieve)), _ALGEBRA_BEFORE_THE_SIEVE),
    Stage(always, _sieve(effort.SIEVE_GLANCE)),
    Stage(has_low_point, give_up, LAST),
    Stage(always, _SIEVING),
    Stage(_has_no_sieve, _paving(effort.BOXES_IN_PLACE_OF_THE_SIEVE)),
    Stage(at_most_nodes(effort.LARGE_AFTER_BOXES), _BY_ALGEBRA),
)

# The methods that need no choice of argument.
_DIRECTLY = Schedule(
    Stage(it.has_slow_values, _WITH_SLOW_VALUES, LAST),
    Stage(it.has_one_variable, _IN_ONE_VARIABLE, LAST),
    Stage(both(it.is_bounded, unless(it.touches)), _IN_A_BOX, LAST),
    Stage(always, _WHERE_BOXES_SELDOM_CLOSE),
)

_FROM_LEMMAS = Schedule(
    Stage(always, by_z3),
    Stage(always, _BY_ALGEBRA),
    Stage(lambda goal: goal.effort > 1, Subgoal.solve),
)

_BY_CONES = Schedule(
    Stage(lambda goal: not goal.is_inequality or restatements.is_product(goal), give_up, LAST),
    Stage(always, Found(by_homogenising), LAST),
    Stage(always, cones.by_cones),
)

_Z3_AS_WRITTEN = partial(by_z3_as_written, share=_Z3_SHARE_AS_WRITTEN)

_WITH_ROOM_TO_SPARE = Schedule(
    Stage(always, _paving(effort.DOZEN_BOXES)),
    Stage(both(unless(it.has_several_variables), unless(it.has_few_kinks)), _Z3_AS_WRITTEN),
)

# The quick ways, with those that take nothing on Z3's word first.
_AT_FIRST_SIGHT = Schedule(
    Stage(it.is_a_second_try, _Z3_AS_WRITTEN, LAST),
    Stage(it.suits_boxes, _WITH_ROOM_TO_SPARE, LAST),
    Stage(it.is_a_plain_box, _paving(effort.FEW_BOXES)),
    Stage(lambda goal: it.is_small(goal) or not it.has_roots(goal), _in_normal_form(_BY_CONES)),
    Stage(always, _Z3_AS_WRITTEN),
    Stage(both(it.has_samples, it.has_roots), Found(restatements.without_lone_root), GUESS, effort.GUESS),
    Stage(unless(both(it.may_be_symmetric, it.has_no_negative_variable)), give_up, LAST),
    Stage(it.has_several_roots, ahead_of_its_turn(by_hoelder), GUESS, effort.HOELDER),
    Stage(unless(it.has_roots), by_symmetric_functions),
)

_IN_NEW_COORDINATES = Schedule(
    Stage(always, Found(in_gaps), GUESS, effort.CHARTS),
    Stage(always, Found(in_shares), GUESS, effort.CHARTS),
    Stage(it.suits_charts, Found(by_charts), GUESS, effort.CHARTS),
)

# Solving an equation would spoil the symmetry that these rely on.
_WHILE_SYMMETRIC = Schedule(
    Stage(both(it.has_several_roots, it.is_a_second_try, unless(it.is_nested)), by_hoelder, GUESS, effort.HOELDER),
    Stage(both(it.is_a_second_try, unless(it.has_several_roots)), by_symmetric_functions),
    Stage(both(it.suits_cauchy_schwarz, unless(it.has_several_roots)), by_hoelder, GUESS, effort.HOELDER),
    Stage(it.suits_new_coordinates, _IN_NEW_COORDINATES),
    Stage(
        both(it.has_several_roots, it.is_a_second_try, unless(it.is_nested), at_most_nodes(effort.LARGE)),
        by_rational_bounds,
        GUESS,
        effort.RATIONAL_BOUNDS,
    ),
    Stage(cones.lone_coupling, _in_normal_form(Schedule(Stage(it.is_inequality, Found(cones.along_rays))))),
)

_ABOUT_DIVISIBILITY = Schedule(
    Stage(always, _in_normal_form(give_up)),
    Stage(always, _paving(effort.BOXES_FOR_DIVISIBILITY)),
    Stage(always, by_z3),
)

_BRANCH_BY_BRANCH = Schedule(
    Stage(
        both(unless(it.has_one_variable), it.is_algebraic, unless(it.has_curved_branches_in_a_box)),
        Schedule(Stage(always, _paving(effort.TWO_BOXES)), Stage(always, _BY_ALGEBRA)),
    ),
    Stage(always, _paving(effort.ONE_BOX)),
    Stage(always, forced_steps.split_outermost_kink),
    Stage(always, _DIRECTLY),
)

_WITH_POSITIVE_BASES = Schedule(
    Stage(it.is_bounded, _paving(effort.DOZEN_BOXES)),
    Stage(always, _paving(effort.ONE_BOX)),
    Stage(always, Found(restatements.positive_bases)),
)

SCHEDULE = Schedule(
    Stage(always, Found(by_layers), LAST),
    Stage(always, Found(known_bessel_integral), LAST),
    Stage(always, Found(by_network_structure), LAST),
    Stage(it.is_a_wide_statement, Found(with_nearby_givens), TRY, effort.GUESS),
    Stage(it.is_a_wide_statement, _ALL_AT_ONCE),
    Stage(it.may_lie_on_an_edge, Found(off_the_edges), TRY, effort.EDGES),
    Stage(always, Found(forced_steps.forced_move), LAST),
    Stage(both(it.denies_an_identity, at_most_nodes(effort.SMALL_DERIVED)), _as_an_identity),
    Stage(both(it.has_slow_values, it.is_comparison), Found(known_closed_form), TRY, effort.KNOWN_CLOSED_FORM),
    Stage(both(unless(it.is_quicker_tried_than_sampled), has_sampled_point), give_up, LAST),
    Stage(both(it.has_slow_values, it.is_inequality), Found(as_a_remainder), GUESS, effort.KNOWN_CLOSED_FORM),
    Stage(it.calls_for_relations, Found(by_relations), GUESS, effort.GUESS),
    # A wave's sign is seen between exact bounds such as pi/2, which |x| <= pi/2 hides.
    Stage(it.has_waves, Found(forced_steps.open_given), LAST),
    # Lemmas match the terms as they were written, so they come before any variable is solved for.
    Stage(unless(it.is_nested), Found(partial(with_lemmas, then=_FROM_LEMMAS)), GUESS),
    Stage(it.is_algebra_as_stated, _AT_FIRST_SIGHT),
    Stage(it.is_beyond_z3, Found(with_named_roots), TRY, effort.GUESS),
    Stage(it.may_part_its_variables, Found(by_tangent_lines), GUESS, effort.GUESS),
    Stage(it.may_be_symmetric, _WHILE_SYMMETRIC),
    Stage(both(it.suits_new_coordinates, unless(it.may_be_symmetric)), _IN_NEW_COORDINATES),
    Stage(always, Found(forced_steps.substitute_equation), LAST),
    Stage(both(it.has_several_disjunctions, it.is_algebraic), by_z3),
    Stage(always, Found(forced_steps.split_given), LAST),
    Stage(unless(it.is_comparison), _ABOUT_DIVISIBILITY, LAST),
    Stage(both(at_most_nodes(effort.LARGE), it.may_be_an_identity), _as_an_identity),
    Stage(it.denies_an_identity, Found(by_differentiating), GUESS, effort.KNOWN_CLOSED_FORM),
    Stage(it.denies_an_identity, Found(by_its_sine), GUESS, effort.GUESS),
    Stage(it.compares_waves, Found(by_half_angles), GUESS, effort.GUESS),
    Stage(it.has_waves, Found(within_half_a_turn), GUESS, effort.GUESS),
    Stage(it.is_simpler_in_normal_form, _in_normal_form(Subgoal.solve), LAST),
    Stage(it.has_a_free_binomial, by_the_binomial_theorem, GUESS, effort.FREE_BINOMIAL),
    Stage(it.has_a_free_binomial, by_relaxing, GUESS, effort.FREE_BINOMIAL),
    Stage(it.has_few_kinks, _BRANCH_BY_BRANCH, LAST),
    Stage(restatements.positive_bases, _WITH_POSITIVE_BASES, LAST),
    Stage(it.has_powers_of_several_bases, Found(by_young), GUESS, effort.GUESS),
    Stage(both(it.is_inequality, it.has_more_than_roundings), Found(without_rounding), GUESS, effort.GUESS),
    Stage(both(it.is_inequality, unless(it.has_one_variable)), Found(special_function_alone), GUESS, effort.GUESS),
    Stage(always, _DIRECTLY),
    Stage(has_low_point, give_up, LAST),
    Stage(it.is_nested, by_approaches, LAST),
    Stage(always, by_approaches, TRY, effort.GUESS),
)


def solve(goal: Subgoal) -> Proof | None:
    """Runs the schedule, unless the case is settled already, is being worked on, or has failed with this effort."""
    case, search = goal.case, goal.search
    if case.is_evidently_empty:
        return Proof(Evident())
    if case in search.proofs:
        return search.proofs[case]
    has_failed = search.tried.get(case, -1) >= goal.effort
    if has_failed or case in search.open or len(search.open) > effort.DEEPEST or not case.facts:
        return None
    search.check_time()
    search.open.add(case)
    interruptions = search.interruptions
    try:
        proof = SCHEDULE(goal)
    finally:
        search.open.discard(case)
    if proof:
        search.proofs[case] = proof
    elif search.interruptions == interruptions or not goal.depth:
        search.tried[case] = max(search.tried.get(case, -1), goal.effort)
    return proof
