"""Tactics that restate a goal: by factors, by inverse functions, by logarithms, and in fewer variables."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import lcm

from flint import arb

from lemmacheck.numerics.certified import interval
from lemmacheck.verify.search.sampling.balls import Columns
from lemmacheck.verify.search.shapes import (
    affine_in,
    atoms,
    in_exponents,
    is_bound,
    is_exponential,
    is_slow,
    parts,
    root_order,
    roots_in,
    transcendentals,
)
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import affine
from lemmacheck.verify.trusted.kernel.rules.logic import Cut, Forget
from lemmacheck.verify.trusted.kernel.rules.rewriting import ChangeVariable, Combine, Increasing, Replace
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.logic import SIGNS, at_most, is_integer, less
from lemmacheck.verify.trusted.terms.tree import (
    ONE,
    ZERO,
    Expr,
    by_name,
    fresh,
    linear_parts,
    node,
    number,
    total,
)


def sampled_signs(goal: Subgoal, term: Expr) -> set[int]:
    """Those that certainly occur among the samples."""
    return {(value > 0) - (value < 0) for value in goal.study.samples.values(term)} - {0}


def with_sign(goal: Subgoal, term: Expr, then: Tactic) -> Proof | None:
    """Goes on in the cases where the term is positive, negative or zero."""
    signs = goal.case.signs(term)
    if len(signs) == 1:
        return then(goal)
    seen = sampled_signs(goal, term)
    sign = next(iter(signs - {0})) if len(signs - {0}) == 1 else -1 if seen == {-1} else 1
    signed = term if sign > 0 else -term
    if len(seen) < 2 and not any(value.contains(0) for value in goal.study.samples.values(term)):
        aside = {-2: lambda side: replace(side, effort=0).without(goal.target), -1: then}
        if proof := goal.by(Cut(less(0, signed)), MAIN, then=aside):
            return proof
    if len(seen) < 2 and len(signs) == 3:
        return goal.by(Cut(at_most(0, signed)), MAIN, then=partial(with_sign, term=term, then=then))
    return goal.by(Cut(less(0, signed)), BOTH, then=then)


def by_factors(goal: Subgoal) -> Proof | None:
    """The target, in normal form, is a product: settle the sign of its simplest factor."""
    factors = [part for part in (goal.term.args[0] if goal.term.op == "neg" else goal.term).args if part.free]
    seen = {factor: sampled_signs(goal, factor) for factor in factors}
    factor = min(factors, key=lambda part: (len(seen[part]) > 1, len(transcendentals(part)), part.size))
    signed = -factor if seen[factor] == {-1} else factor
    nonnegative = at_most(0, signed) if goal.target.op == "lt0" else less(0, signed)
    kept = BOTH if len(seen[factor]) > 1 else MAIN
    return goal.by(Cut(nonnegative), kept, then=dict.fromkeys(kept, partial(simplified, then=Subgoal.solve)))


def is_product(goal: Subgoal) -> bool:
    if goal.target.op not in ("lt0", "le0"):
        return False
    term = goal.term.args[0] if goal.term.op == "neg" else goal.term
    return term.op == "mul" and sum(bool(part.free) for part in term.args) > 1


def divided(goal: Subgoal, divisor: Expr, then: Tactic) -> Proof | None:
    """Divides the target by the size of a term."""

    def divide(signed: Subgoal) -> Proof | None:
        signs = signed.case.signs(divisor)
        if signs not in (interval.POSITIVE, interval.NEGATIVE):
            return signed.solve()
        step = Combine(((1 / (divisor if signs == interval.POSITIVE else -divisor), signed.target),))
        return signed.by(step, then=lambda result: result.by(Forget((signed.target,)), MAIN, then=spread))

    def spread(quotient: Subgoal) -> Proof | None:
        """Term by term, so that no limit has to multiply 0 by oo."""
        if divisor.op == "add" or not is_slow(goal.target) or not quotient.is_inequality:
            return then(quotient)
        size = divisor if quotient.case.signs(divisor) == interval.POSITIVE else -divisor
        terms = total(
            [simplify(weight * part / size, quotient.case) for part, weight in linear_parts(goal.term).items()]
        )
        return quotient.by(Replace(quotient.term, terms), MAIN, [{quotient.term: terms}], then)

    return with_sign(goal, divisor, divide)


def unwrapped(goal: Subgoal) -> Iterator[Tactic]:
    """A fact that bounds exp(u) or log(u) by something simpler bounds u."""
    for fact in goal.case.facts:
        if fact.op not in SIGNS or is_bound(fact):
            continue
        inner = [atom for atom in atoms(fact.args[0]) if atom.op in ("exp", "log", "lambertw", "atan", "asin")]
        for atom in inner:
            line = affine_in(fact.args[0], atom)
            if line and not line[0].free and not (line[1].free & atom.free) and line[0] is not ZERO:
                if not line[1].free or (fact.op == "eq0" and goal.depth < 2):
                    yield partial(_unwrap, fact=fact, atom=atom, slope=line[0], rest=line[1])


def _unwrap(goal: Subgoal, fact: Expr, atom: Expr, slope: Expr, rest: Expr) -> Proof | None:
    signs = goal.case.signs(slope)
    if len(signs) > 1 or atom.op not in ("exp", "log"):
        return None
    size, level = (slope if 1 in signs else -slope), -rest / slope
    keep = () if fact is goal.target else MAIN
    left, right = (atom, level) if 1 in signs else (level, atom)
    if atom.op == "exp":
        step = Increasing(fact, size * left, size * right, "log")
    elif size is ONE:
        step = Increasing(fact, left, right, "exp")
    else:
        return None
    return goal.by(step, keep, then=lambda result: simplified(result, Subgoal.solve))


def is_all_logarithms(term: Expr) -> bool:
    return all(part.op == "log" for part in linear_parts(term) if part.free)


def is_all_exponentials(term: Expr) -> bool:
    return not term.free or term.op == "exp" or (term.op in ("mul", "div") and all(map(is_all_exponentials, term.args)))


def exponentials(goal: Subgoal) -> Tactic | None:
    """A sum of logarithms and lines becomes a comparison of products."""
    pieces = [part for part in linear_parts(goal.term) if part.free]
    logs = [part for part in pieces if part.op == "log"]
    nested = sum(any(inner.op == "log" for inner in parts(part.args[0])) for part in logs) > 1
    if not logs or not (nested or all(part.op in ("log", "var") for part in pieces)):
        return None
    return partial(
        Subgoal.by, step=Increasing(goal.target, *sides(goal.term), "exp"), then=partial(simplified, then=Subgoal.solve)
    )


def through_inverse(goal: Subgoal) -> Tactic | None:
    """lambertw(x) becomes the variable, which leaves only elementary functions."""
    for term in parts(goal.term):
        entry = FUNCTIONS.get(term.op)
        if term.op == "lambertw" and term.args[0].op == "var" and entry and entry.inverse:
            x, new = term.args[0], fresh("w", goal.case.variables)
            sign = less(0, new) if goal.case.signs(x) == interval.POSITIVE else at_most(-1, new)
            step = ChangeVariable(x, entry.inverse(new), new, term, sign)
            return partial(
                Subgoal.by,
                step=step,
                keep=MAIN,
                changes=[{x: step.through_new}],
                then=partial(simplified, then=Subgoal.solve),
            )
    return None


def through_erf(goal: Subgoal) -> Tactic | None:
    """A quantile of a line in one variable becomes the variable, so that only the normal law's tail is left."""
    for term in parts(goal.term):
        for x in by_name(term.free) if term.op in ("erfinv", "Phiinv") else ():
            line, new = affine(term.args[0], x), fresh("w", goal.case.variables)
            if line and 0 not in goal.case.signs(line[0]) and (inverse := FUNCTIONS[term.op].inverse):
                step = ChangeVariable(x, (inverse(new) - line[1]) / line[0], new, term)
                then = partial(simplified, then=Subgoal.solve)
                return partial(Subgoal.by, step=step, keep=MAIN, changes=[{x: step.through_new}], then=then)
    return None


def logarithms(goal: Subgoal, both: tuple[Expr, Expr], then: Tactic) -> Proof | None:
    return goal.by(Increasing(goal.target, *both, "log"), then=then)


def sides_about_an_exponential(goal: Subgoal) -> tuple[Expr, Expr] | None:
    """A*exp(u) and B*exp(v), from a normal form that has multiplied them out."""
    powers = [atom for atom in atoms(goal.term) if is_exponential(atom)]
    line = affine_in(goal.term, powers[0]) if len(powers) == 2 and len(linear_parts(goal.term)) > 2 else None
    if line is None or powers[1] in atoms(line[0]):
        return None
    left, right = (simplify(side, goal.study.region.case) for side in (line[0] * powers[0], -line[1]))
    signs = sampled_signs(goal, left) | sampled_signs(goal, right)
    return (left, right) if signs == {1} else (-right, -left) if signs == {-1} else None


def suits_logarithms(goal: Subgoal) -> bool:
    """Whether both sides are products or one has an exponential factor, and both seem positive."""
    both = sides(goal.term)

    def has_power(side: Expr) -> bool:
        if side.op in ("mul", "div", "sqrt") or (side.op == "pow" and side.args[1].op == "num"):
            return any(map(has_power, side.args))
        return bool(side.free) and side.op in ("exp", "pow", "gamma", "factorial")

    are_products = (
        len(goal.target.free) > 1 and not goal.is_algebraic and all(side.op in ("mul", "div") for side in both)
    )
    return (are_products or any(map(has_power, both))) and all(sampled_signs(goal, side) == {1} for side in both)


def without_lone_root(goal: Subgoal) -> Tactic | None:
    """Both sides are raised to a power, if that leaves no root."""
    both = sides(goal.term)
    order = lcm(*map(root_order, roots_in(goal.term)))
    alone = all(side.op != "add" or not roots_in(side) for side in both)
    if order == 1 or order > 12 or not alone or not all(sampled_signs(goal, side) == {1} for side in both):
        return None
    step = Increasing(goal.target, *both, "pow", number(order))
    return partial(Subgoal.by, step=step, then=partial(simplified, then=Subgoal.solve))


def squared(goal: Subgoal) -> Iterator[Tactic]:
    """Removes a root that stands alone on one side."""
    for atom in atoms(goal.term):
        if root_order(atom) > 1 and not is_exponential(atom) and (line := affine_in(goal.term, atom)):
            left, right = line[0] * atom, -line[1]
            if sampled_signs(goal, left) == {-1}:
                left, right = -right, -left
            step = Increasing(goal.target, left, right, "pow", number(root_order(atom)))
            if sampled_signs(goal, left) == sampled_signs(goal, right) == {1}:
                yield partial(Subgoal.by, step=step)
            elif sampled_signs(goal, left) == {1} and len(sampled_signs(goal, right)) == 2:
                yield partial(Subgoal.by, step=Cut(less(0, right)), keep=BOTH, then=partial(Subgoal.by, step=step))


def _is_invariant(goal: Subgoal, moved: Columns, names: list[Expr]) -> bool:
    """Whether every fact about these variables only gains a positive factor."""
    samples = goal.study.samples
    for fact in goal.case.facts:
        if fact.free.isdisjoint(names):
            continue
        if fact.op not in SIGNS:
            return False
        pairs = zip(moved.values(fact.args[0]), samples.values(fact.args[0]), strict=True)
        pairs_kept = [(new, old) for new, old in pairs if new.is_finite() and (new != 0 or old != 0)]
        ratios = [new / old for new, old in pairs_kept]
        if not all(ratio > 0 for ratio in ratios) or (fact is goal.target and len(ratios) < 4):
            return False
        if fact is goal.target and not all(abs(ratio / ratios[0] - 1) < 1e-9 for ratio in ratios):
            # The factor may depend on an exponent.
            quotient = node("div", *sides(goal.term))
            pairs = zip(moved.values(quotient), samples.values(quotient), strict=True)
            if not in_exponents(goal.term) or any(abs(new / old - 1) > 1e-9 for new, old in pairs):
                return False
    return True


def _moved(goal: Subgoal, names: list[Expr], scaling: bool) -> Columns:
    samples, factor = goal.study.samples, arb(1.375)
    moved = {x: [v * factor if scaling else v + factor for v in samples.variables[x]] for x in names}
    return Columns(samples.variables | moved, samples.count)


def is_homogeneous(goal: Subgoal) -> bool:
    names = by_name(goal.target.free)
    return _is_invariant(goal, _moved(goal, names, True), names)


def without_symmetry(goal: Subgoal) -> Tactic | None:
    """If scaling or shifting all variables together changes nothing, one of them can be factored out."""
    names = by_name(goal.target.free - in_exponents(goal.term))
    if len(names) < 2 or any(is_integer(x) in goal.case.facts for x in names):
        return None
    units = [x for x in names if goal.case.signs(x) == interval.POSITIVE]
    units = units or [x for x in names if goal.case.signs(x) == interval.NEGATIVE]
    for scaling in (True, False):
        if (units or not scaling) and _is_invariant(goal, _moved(goal, names, scaling), names):
            unit = units[-1] if scaling else names[-1]
            return partial(_relative_to, unit=unit, names=[x for x in names if x is not unit], scaling=scaling)
    return None


def _relative_to(goal: Subgoal, unit: Expr, names: list[Expr], scaling: bool) -> Proof | None:
    if not names:
        return simplified(goal, lambda result: None if unit in result.target.free else result.solve(), goal.case.facts)
    x, *rest = names
    new = fresh(x.value + "'", goal.case.variables)
    through, value = (new * unit, x / unit) if scaling else (new + unit, x - unit)
    step = ChangeVariable(x, through, new, value)
    return goal.by(step, MAIN, [{x: through}], partial(_relative_to, unit=unit, names=rest, scaling=scaling))


def positive_bases(goal: Subgoal) -> Tactic | None:
    """x^y has a normal form and a derivative only where x > 0."""
    for term in parts(goal.term):
        if term.op == "pow" and term.args[1].free and len(goal.case.signs(term.args[0])) > 1:
            if sampled_signs(goal, term.args[0]) == {1}:
                return partial(with_sign, term=term.args[0], then=Subgoal.solve)
        if term.op == "pow" and term.args[0] is ZERO and goal.case.signs(term.args[1]) >= interval.NONNEGATIVE:
            return partial(
                Subgoal.by, step=Cut(less(0, term.args[1])), keep=BOTH, then=partial(simplified, then=Subgoal.solve)
            )
    return None


def bases_about_one(goal: Subgoal) -> Tactic | None:
    """A power rises with its exponent if the base is above 1, and falls if it is below."""
    for term in parts(goal.term):
        for inner in parts(term) if term.op == "exp" else ():
            if inner.op == "log" and len(sampled_signs(goal, inner)) == 2:
                return partial(Subgoal.by, step=Cut(at_most(1, inner.args[0])), keep=BOTH)
    return None


def whole_angles(goal: Subgoal) -> Tactic | None:
    """The normal form relates sin(x) to sin(2*x), but not to sin(x/2)."""
    angles = [linear_parts(term.args[0]) for term in parts(goal.term) if term.op in ("sin", "cos", "tan")]
    for x in by_name(goal.target.free):
        order, new = (
            lcm(*(int(angle[x].q) for angle in angles if x in angle)),
            fresh(x.value + "'", goal.case.variables),
        )
        if 1 < order <= 6:
            return partial(
                Subgoal.by, step=ChangeVariable(x, order * new, new, x / order), keep=MAIN, changes=[{x: order * new}]
            )
    return None


def from_a_given(goal: Subgoal) -> Iterator[Tactic]:
    """Where the hard part of a claim is among its givens, that given is what to argue against."""
    for fact in goal.case.facts:
        if fact.op in ("lt0", "le0", "eq0") and transcendentals(fact.args[0]):
            signs = sampled_signs(replace(goal, target=fact), fact.args[0])
            if signs == {1} or (signs == {-1} and fact.op == "eq0"):
                # Twice the fact is a fact of its own, and so makes a case that is not being worked on.
                step = Combine(((number(2 * signs.pop()), fact),))
                yield partial(Subgoal.by, step=step, then=partial(Subgoal.without, fact=fact))


def each_sign(goal: Subgoal) -> Iterator[Tactic]:
    """A given such as z != 0 leaves two cases, and an argument may go one way in each."""
    for fact in goal.case.facts:
        if fact.op == "ne0" and is_bound(fact) and len(goal.case.signs(fact.args[0])) > 1:
            yield partial(Subgoal.by, step=Cut(less(0, fact.args[0])), keep=BOTH)
