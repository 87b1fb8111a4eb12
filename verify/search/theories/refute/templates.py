"""Families of concrete functions that have the stated properties, and whose properties the kernel proves quickly."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

from lemmacheck.verify.search.theories.refute.clauses import GivenClause, parameters_of
from lemmacheck.verify.search.theories.refute.evaluation import ends_of
from lemmacheck.verify.search.theories.refute.plan import Form, Kind, Knob, Plan, Recipe
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.functions import exp, sin
from lemmacheck.verify.trusted.terms.logic import at_most, less
from lemmacheck.verify.trusted.terms.tree import Expr, node
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, TRUE, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    ONE,
    REAL,
    TWO,
    ZERO,
    Sort,
    Symbol,
    Term,
    matrix_of,
    variable,
)

FAMILIES = ("quadratic", "kinked", "huber", "polynomial", "step", "sheared", "wave", "exponential", "bump")
_T = kernel.variable("t")
_DERIVATIVES = 3  # more are taken by differences


@dataclass
class Traits:
    """What the givens say of one function."""

    properties: dict[str, Term] = field(default_factory=dict)  # each with its parameter
    stated: list[GivenClause] = field(default_factory=list)
    centre: Term | None = None  # a point where it is least, or stationary
    centred: list[Term] = field(default_factory=list)  # the equations that say so

    @property
    def terms(self) -> list[Term]:
        return [*self.properties.values(), *filter(None, [self.centre])]


def _function_in(function: Term) -> Symbol | None:
    body = function.args[0]
    return body.value if body.op == "apply" and body.args[-1].op == "bound" else None


def centre_in(clause: GivenClause) -> tuple[Symbol | None, Term] | None:
    op, args = clause.condition.op, clause.condition.args
    if op == "==" and not clause.variables:
        for slope, zero in (args, args[::-1]):
            if slope.op in ("grad", "diff") and (zero is ZERO or zero.op == "zero"):
                return _function_in(slope.args[0]), slope.args[1]
    if op == "<=" and clause.guard is TRUE and all(side.op == "apply" and len(side.args) == 1 for side in args):
        fixed = [side for side in args if side.free.isdisjoint(clause.variables)]
        if len(fixed) == 1 and args[0].value == args[1].value:
            return args[0].value, fixed[0].args[0]
    return None


def traits_of(clauses: Sequence[GivenClause], functions: Sequence[Symbol]) -> dict[Symbol, Traits]:
    found = {symbol: Traits() for symbol in functions}
    for clause in clauses:
        op, args = clause.condition.op, clause.condition.args
        if op in FUNCTION_PROPERTIES and (symbol := _function_in(args[0])) in found and symbol:
            parameter = args[1] if args[1:] else ZERO
            if parameter.free.isdisjoint(clause.variables):
                found[symbol].properties[op] = parameter
                found[symbol].stated.append(clause)
        elif (centre := centre_in(clause)) and centre[0] in found and centre[0] and centre[0] not in centre[1].free:
            if found[centre[0]].centre in (None, centre[1]) and not centre[1].random:
                found[centre[0]].centre = centre[1]
                found[centre[0]].centred.append(clause.condition)
    return found


def between(
    lower: Term | None,
    upper: Term | None,
    knob: Callable[[Knob], Term],
    *,
    is_open: Sequence[bool] = (False, False),
    is_whole: bool = False,
    unit: Term = ONE,
) -> Term:
    """A value between the ends that are given, which a knob often puts at one of them."""
    if is_whole:
        first = lower and (total([make("floor", lower), 1]) if is_open[0] else make("ceil", lower))
        last = upper and (minus(make("ceil", upper), 1) if is_open[1] else make("floor", upper))
        steps = knob(Knob("natural"))
        value = total([first, steps]) if first else minus(last or ZERO, steps)
        return make("min", value, last) if first and last else value
    if lower is not None and upper is not None:
        share = knob(Knob("open" if all(is_open) else "unit"))
        return (
            total([times(lower, unit), times(minus(upper, lower), share)]) if lower is not ZERO else times(upper, share)
        )
    if lower is None and upper is None:
        return knob(Knob())
    distance = knob(Knob("positive" if any(is_open) else "nonnegative"))
    if lower is not None:
        return distance if lower is ZERO else total([times(lower, unit), distance])
    return minus(times(upper or ZERO, unit), distance)


class Template(NamedTuple):
    recipe: Recipe
    is_sure: bool  # whether it has the properties at all settings of its knobs


def _relu(x: Expr) -> Expr:
    return node("relu", x)


@lru_cache(maxsize=256)
def _derivatives(profile: Expr, count: int) -> list[Expr]:
    return [profile, *_derivatives(derivative(profile, _T), count - 1)] if count else [profile]


class _Builder:
    """A function of one number is a profile in t, its distance from a centre. In more dimensions t is the first
    coordinate of that, and a quadratic in all of them may be added."""

    def __init__(self, plan: Plan, symbol: Symbol, owner: Symbol, traits: Traits) -> None:
        self.plan, self.symbol, self.owner, self.traits = plan, symbol, owner, traits
        self.parameters = parameters_of(symbol)
        self.indices = tuple(x for x, sort in zip(self.parameters, symbol.inputs, strict=True) if sort == INTEGER)
        self.stand_ins: dict[Expr, Term] = {}
        has = traits.properties
        self.steepest, self.bendiest = has.get("lipschitz"), has.get("smooth")
        self.rises, self.is_convex = "increasing" in has, "convex" in has or "strongly_convex" in has
        least = ZERO if self.is_convex else self.bendiest and make("neg", self.bendiest)
        self.flattest = has.get("strongly_convex", least)
        self.order = int(has["differentiable"].value) if has.get("differentiable", TRUE).op == "num" else 0
        self.order = max(self.order, "smooth" in has)

    def knob(self, kind: Kind = "real", sort: Sort = REAL, form: Form = "full") -> Term:
        return self.plan.new_knob(Knob(kind, form, self.owner), sort, self.indices)

    def named(self, term: Term) -> Expr:
        """A variable that stands for the term in a profile."""
        self.stand_ins[name := kernel.variable(f"k{len(self.stand_ins)}")] = term
        return name

    def free(self, kind: Kind = "real") -> Expr:
        return self.named(self.knob(kind))

    def within(self, lower: Term | None, upper: Term | None) -> Term:
        return between(lower, upper, lambda knob: self.knob(knob.kind))

    def slope(self, at_least: Term | None = None) -> Term:
        lowest = ZERO if self.rises else self.steepest and make("neg", self.steepest)
        return self.within(at_least or lowest, self.steepest)

    def line(self) -> Expr:
        return kernel.ZERO if self.traits.centre else self.named(self.slope()) * _T

    def profile(self, family: str) -> tuple[Expr, bool] | None:
        """None if no member has the properties. A strongly convex part is added by the caller."""
        is_tame, is_continuous = (
            bool(self.steepest or self.bendiest),
            bool(self.traits.properties.keys() - {"increasing"}),
        )
        sign: Kind = "nonnegative" if self.rises or self.is_convex else "real"
        if family == "kinked" and not self.order:
            slopes = [self.slope()]
            slopes += (self.slope(slopes[-1] if self.is_convex else None) for _ in range(2))
            a, b, c = map(self.named, slopes)
            return a * _T + (b - a) * _relu(_T) + (c - b) * _relu(_T - self.free("positive")), True
        if family == "huber" and self.order < 2 and (is_tame or not self.rises):
            top = self.bendiest and minus(self.bendiest, self.traits.properties.get("strongly_convex", ZERO))
            a, b, c = (self.named(self.within(ZERO if self.is_convex else self.flattest, top)) for _ in range(3))
            b, c = (kernel.ZERO, kernel.ZERO) if self.steepest else (b, c)
            right, left = (_relu(side * _T - self.free("nonnegative")) ** 2 for side in (1, -1))
            return self.line() + a / 2 * _T**2 + (b - a) / 2 * right + (c - a) / 2 * left, not (
                self.steepest or self.rises
            )
        if family == "polynomial" and not is_tame and not (self.rises and self.is_convex):
            powers = (3,) if self.rises else (2, 4) if self.is_convex else (2, 3, 4)
            return self.line() + kernel.total([self.free(sign) * _T**k for k in powers]), True
        if family == "bump" and not (is_tame or self.rises or self.is_convex):
            return self.free("positive") * exp(-(_T**2)), True
        if family == "step" and not is_continuous:
            tests = (less(0, _T), at_most(self.free(), _T))
            return self.line() + kernel.total(
                [node("piecewise", self.free(sign), test, kernel.ZERO) for test in tests]
            ), True
        if family == "wave" and not self.is_convex and not self.rises:
            rate = self.free("positive")
            caps = [self.named(cap) / rate**k for k, cap in ((1, self.steepest), (2, self.bendiest)) if cap]
            height = self.free("signed") * reduce(lambda a, b: node("min", a, b), caps) if caps else self.free()
            return height * (-node("cos", rate * _T) if self.traits.centre else sin(rate * _T)), True
        if family == "exponential" and not is_tame and not self.traits.centre:
            return self.line() + self.free(sign) * exp(self.free("nonnegative" if self.rises else "real") * _T), True
        return None

    def _scalar(self, family: str, offset: Term) -> Template:
        axes, found = offset.sort.sizes, self.profile(family)
        unit = make("identity", axes[0]) if axes else ONE
        square, bend, slope = matrix_of(*axes * 2) if axes else REAL, None, None
        if found is not None:
            (profile, is_sure), modulus = found, self.traits.properties.get("strongly_convex")
            bend = modulus and times(modulus, unit)
        elif self.steepest or self.rises:
            profile, is_sure = self.line(), True
        else:
            profile, is_sure = kernel.ZERO, True
            bend = between(
                self.flattest, self.bendiest, lambda knob: self.knob(knob.kind, square, "diagonal"), unit=unit
            )
            if family == "sheared" and axes and self.bendiest is None:
                shear = total([unit, self.knob("real", square, "triangular")])
                floor = self.flattest and times(self.flattest, unit)
                bend = total(
                    [
                        floor or zero_of(square),
                        times(shear, minus(bend, floor) if floor else bend, make("transpose", shear)),
                    ]
                )
            slope = None if self.traits.centre else self.knob("real", offset.sort)
        self.stand_ins[_T] = make("index", offset, ONE) if axes else offset
        value, *slopes = (
            lifted(each, self.stand_ins.get) for each in _derivatives(profile, 1 if axes else _DERIVATIVES)
        )
        if axes:
            slopes = [times(slopes[0], self.plan.new_knob(Knob("first"), offset.sort))]
        parts = [value] if found and family == "bump" else [self.knob(), value]
        if slope:
            parts.append(make("dot" if axes else "mul", slope, offset))
            slopes[0] = total([slopes[0], slope])
        if bend:
            parts.append(make("div", make("dot" if axes else "mul", offset, times(bend, offset)), TWO))
            slopes[:2] = (total([old, new]) for old, new in zip(slopes, (times(bend, offset), bend), strict=False))
        is_sure = is_sure and not (self.steepest and "strongly_convex" in self.traits.properties)
        return Template(Recipe(self.parameters, total(parts), derivatives=tuple(slopes)), is_sure)

    def _map(self, family: str, offset: Term) -> Template:
        """Affine, with a bounded stretch after a rotation if it is Lipschitz, or else a profile along one direction."""
        sort, axes = self.symbol.sort, offset.sort.sizes
        if (found := self.profile(family)) or not axes or sort.kind != "vector":
            self.stand_ins[_T] = make("index", offset, ONE) if axes else offset
            direction = self.plan.new_knob(Knob("first"), sort) if self.steepest else self.knob("real", sort)
            moving, is_sure = (
                times(lifted(found[0] if found else self.line(), self.stand_ins.get), direction),
                not found or found[1],
            )
        elif self.steepest:
            skew, unit = self.knob("real", matrix_of(*axes * 2), "skew"), make("identity", axes[0])
            turned = times(minus(unit, skew), make("inverse", total([unit, skew])), offset)
            moving, is_sure = (
                times(self.steepest, self.knob("signed", matrix_of(*sort.sizes, *axes), "diagonal"), turned),
                True,
            )
        else:
            moving, is_sure = times(self.knob("real", matrix_of(*sort.sizes, *axes)), offset), True
        return Template(Recipe(self.parameters, total([self.knob("real", sort), moving])), is_sure)

    def template(self, family: str) -> Template:
        *others, last = (variable(x) for x in self.parameters if x not in self.indices)
        offset = minus(last, self.traits.centre or self.knob("real", last.sort))
        if last.sort.kind == "matrix":
            offset = times(offset, self.knob("real", Sort("vector", last.sort.sizes[1:])))
        recipe, is_sure = (self._map if self.symbol.sort.sizes else self._scalar)(family, offset)
        if last.sort.kind == "matrix" or last.value != self.parameters[-1]:
            recipe, is_sure = recipe._replace(derivatives=()), False
        if not others:
            return Template(recipe, is_sure)
        first, second = (
            make("index", x, *(ONE for _ in x.sort.sizes)) if x.sort.sizes else x for x in (others[0], last)
        )
        parts = (
            times(part, self.knob("real", self.symbol.sort))
            for part in (first, times(first, first), times(first, second))
        )
        return Template(Recipe(self.parameters, total([recipe.body, *parts])), False)


def template(plan: Plan, symbol: Symbol, owner: Symbol, traits: Traits, family: str) -> Template:
    """A recipe for the symbol, which stands in for `owner`. Its knobs are added to the plan."""
    return _Builder(plan, symbol, owner, traits).template(family)


def families_for(symbol: Symbol, traits: Traits) -> list[str]:
    builder = _Builder(Plan(), symbol, symbol, traits)
    may_shear = symbol.inputs[-1].kind == "vector" and not (builder.bendiest or builder.steepest or symbol.sort.sizes)
    quadratics = ("quadratic", "sheared")[: 1 + may_shear]
    return [family for family in FAMILIES if family in quadratics or builder.profile(family)]


def close_sequences(plan: Plan, *, has_limits: bool) -> None:
    """Makes each table a geometric sequence, which may tend to a value other than 0 if the claim has limits."""
    for symbol, (parameters, body, *_) in list(plan.recipes.items()):
        # What holds from some index on may as well hold before it.
        if symbol.inputs == (INTEGER,) and body.op == "piecewise" and not plan.is_recursive(symbol):
            if (ends := ends_of(bind(parameters[0], body.args[1]).args[0])).is_integer and not ends.upper:
                plan.recipes[symbol] = Recipe(parameters, body.args[0])
    for symbol, knob in list(plan.knobs.items()):
        if symbol.inputs == (INTEGER,) and not symbol.random and knob.kind in ("real", "nonnegative", "positive"):
            del plan.knobs[symbol]
            (k,), ratio = parameters_of(symbol), plan.new_knob(Knob("open"), REAL)
            fading = times(make("pow", ratio, variable(k)), plan.new_knob(knob, symbol.sort))
            body = total([plan.new_knob(knob, symbol.sort), fading]) if has_limits else fading
            plan.recipes[symbol] = Recipe((k,), body)
            plan.closed.add(symbol)
