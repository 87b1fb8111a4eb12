"""Turns givens into recipes: equations are solved, and a bound becomes a distance from it, which is often zero."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NamedTuple

from lemmacheck.verify.search.theories.refute.clauses import (
    GivenClause,
    SymbolSlot,
    clauses_of,
    degree,
    isolations,
    parameters_of,
    quadratic_roots,
    shift_of,
    slot_of,
)
from lemmacheck.verify.search.theories.refute.evaluation import ends_of
from lemmacheck.verify.search.theories.refute.plan import (
    Form,
    Knob,
    LawUse,
    Plan,
    Recipe,
    SequenceTail,
    applied,
    is_function,
    is_hidden,
)
from lemmacheck.verify.search.theories.refute.templates import Traits, between, template, traits_of
from lemmacheck.verify.search.theories.relevance import signed_parts
from lemmacheck.verify.trusted.theories.problem import sizes_in
from lemmacheck.verify.trusted.written.binding import Body, bind, rewritten, substitute
from lemmacheck.verify.trusted.written.operations import (
    MATRIX_PROPERTIES,
    TRUE,
    compare,
    make,
    minus,
    times,
    total,
)
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    ONE,
    REAL,
    ZERO,
    SortError,
    Symbol,
    Term,
    number,
    subterms,
    symbols_of,
    variable,
)


class SlotBound(NamedTuple):
    slot: SymbolSlot
    side: int  # 1 for an upper bound
    is_strict: bool
    value: Term


def _where(guard: Term, value: Term, otherwise: Term) -> Term:
    return value if guard is TRUE else make("piecewise", value, guard, otherwise)


def _difference(condition: Term) -> list[tuple[int, Term]]:
    return signed_parts(condition.args[0]) + signed_parts(condition.args[1], -1)


def _counts_in(terms: Sequence[Term], integers: set[Symbol]) -> set[Symbol]:
    """The integers on which the extent of a range or of a table depends."""
    places: list[Term] = []
    for part in subterms(*terms):
        if part.op in ("sum", "product", "maximum", "minimum", "index") or (part.op == "pow" and part.sort.sizes):
            places += part.args[1:]
        elif part.op == "apply":
            places += (arg for arg, sort in zip(part.args, part.value.inputs, strict=True) if sort == INTEGER)
        elif part.op in ("forall", "sup", "inf") and (ends := ends_of(part.args[0].args[0])).is_integer:
            places += (end for end, _ in (*ends.lower, *ends.upper))
        elif part.op == "law" and part.value == "binomial":
            places.append(part.args[1])
    return {symbol for place in places for symbol in place.free if symbol in integers}


class Planner:
    """`is_loose` leaves all but definitions and numerical bounds to the search, in case the rest was read wrongly."""

    def __init__(self, givens: Sequence[Term], others: Sequence[Term], *, is_loose: bool = False) -> None:
        terms, self.is_loose = [*givens, *others], is_loose
        sizes = sizes_in(*terms)
        named = (part.value for part in subterms(*terms) if part.op in ("var", "apply"))
        self.symbols: list[Symbol] = list(dict.fromkeys([*sorted(sizes), *named]))
        self.clauses = [clause for given in givens for clause in clauses_of(given)]
        whole = (clause.condition.args[0] for clause in self.clauses if clause.condition.op == "integer")
        self.integers = {term.value for term in whole if term.op in ("var", "apply")}
        counts = sizes | _counts_in(terms, {x for x in self.integers if not x.inputs and not x.random})
        self.plan = Plan([symbol for symbol in self.symbols if symbol in counts], sizes)
        # The innermost layer of each symbol that is still free. Each solved given wraps it in another.
        self.core = {symbol: symbol for symbol in self.symbols if symbol not in counts}
        self.traits: dict[Symbol, Traits] = traits_of(self.clauses, [x for x in self.symbols if is_function(x)])
        self.bounds: dict[Symbol, list[SlotBound]] = {}
        self.forms: dict[Symbol, Form] = {}
        self._defined: set[tuple[Symbol, bool]] = set()  # with whether that was for a range of indices
        self._solve()

    def _solve(self) -> None:
        plan = self.plan
        plan.endless = {x for clause in self.clauses if clause.is_endless for x in clause.condition.free if x.inputs}
        for symbol, traits in self.traits.items():
            plan.recipes[symbol] = Recipe((), make("and", *(make("real", term) for term in traits.terms)))
        pending = [clause for clause in self.clauses if not self._is_about_chance(clause)]
        pending = [self._after_defining(clause) if clause.condition.op == "==" else clause for clause in pending]
        equations = [clause for clause in pending if clause.condition.op == "==" and not self.is_loose]
        # The first layer is the outermost. Centring at 0 survives scaling, and a variance survives a shift.
        for clause in sorted(equations, key=self._layer_of):
            with suppress(SortError):
                self._adjust(clause)
        for clause in sorted(
            pending, key=lambda clause: clause.condition.op not in ("orthogonal", "diagonal", "pd", "psd")
        ):
            with suppress(SortError):
                if clause.condition.op in ("<", "<="):
                    self._bound(clause)
                elif clause.condition.op in MATRIX_PROPERTIES:
                    self._matrix(clause)
        for symbol in list(self.core):
            self._finish(symbol)
        by_template = {clause.condition for traits in self.traits.values() for clause in traits.stated}
        # A sequence with a named law needs a coin wherever that is said of it.
        lawful = (clause for clause in self.clauses if clause.condition.op == "law" and clause.variables)
        pending += (clause._replace(condition=make("real", clause.condition.args[0])) for clause in lawful)
        kept = (clause for clause in pending if clause.condition not in by_template and clause.condition.op != "finite")
        plan.checks = list(dict.fromkeys(clause.closed() for clause in kept))

    def _is_about_chance(self, clause: GivenClause) -> bool:
        condition, plan = clause.condition, self.plan
        if condition.op == "independent" and self.is_loose and condition.args[1:] and plan.coin_of and not plan.laws:
            return False
        if condition.op == "independent":
            for arg in condition.args:
                group = [symbol for symbol in self.symbols if symbol in arg.free and symbol.random]
                plan.coin_of |= {symbol: plan.coin_of.get(symbol, group[0]) for symbol in group}
                plan.termwise.update(group if arg.op == "lambda" else ())
            return True
        if condition.op != "law" or (slot := slot_of(condition.args[0], clause)) is None or slot.by_entries:
            return False
        if slot.symbol.inputs in ((), (INTEGER,)) and slot.symbol in self.core:
            del self.core[slot.symbol]
            parameters = tuple(map(slot.renamed, condition.args[1:]))
            if self.is_loose and self._may_be_tied(slot, parameters):
                law = LawUse(condition.value, parameters, None, TRUE)
                shared = next((x for x in plan.laws if is_hidden(x) and plan.laws[x] == law), None)
                plan.laws[shared := shared or plan.new_symbol(REAL, random=True)] = law
                plan.recipes[slot.symbol] = Recipe(slot.parameters, variable(shared))
            else:
                place = next(iter(slot.parameters), None)
                plan.laws[slot.symbol] = LawUse(condition.value, parameters, place, slot.guard)
        return True

    def _may_be_tied(self, slot: SymbolSlot, parameters: Sequence[Term]) -> bool:
        """Whether it may be equal to all the others that have its law."""
        apart = symbols_of(*(clause.condition for clause in self.clauses if clause.condition.op == "independent"))
        return slot.symbol not in apart and symbols_of(*parameters).isdisjoint(slot.parameters)

    def _may_use(self, slot: SymbolSlot, *terms: Term) -> bool:
        """Whether the symbol's value may be made from these terms. Only a recurrence may lead back to itself."""
        symbol, plan = slot.symbol, self.plan
        if symbol not in self.core or (any(term.random for term in terms) and not symbol.random):
            return False
        used = {x for term in (*terms, slot.guard) for x in term.free if x not in slot.parameters}
        bounded = {x: {y for bound in bounds for y in bound.value.free} for x, bounds in self.bounds.items()}

        def reached(start: set[Symbol]) -> set[Symbol]:
            found = plan.reached_from(start)
            more = {y for x in found for y in bounded.get(x, ())} - found
            return reached(found | more) if more else found

        if symbol not in (every := reached(used)):
            return True
        if (
            symbol.inputs != (INTEGER,)
            or not slot.renaming
            or any(symbol in reached({x}) for x in every if x.inputs != (INTEGER,))
        ):
            return False
        own = [
            part.args[0] for part in subterms(*terms) if part.op == "apply" and part.value == symbol and not part.loose
        ]
        return all(_offset_from(slot.parameters[0], index) < 0 for index in own)

    def _wrap(self, slot: SymbolSlot) -> tuple[Symbol, Symbol]:
        """The layer that is to be given a recipe, and the new one inside it."""
        outer = self.core[slot.symbol]
        inner = self.core[slot.symbol] = self.plan.new_symbol(outer.sort, outer.inputs, random=outer.random)
        if outer in self.plan.recipes:
            self.plan.recipes[inner] = self.plan.recipes[outer]
        return outer, inner

    def _set(self, slot: SymbolSlot, value: Term) -> None:
        outer, inner = self._wrap(slot)
        self.plan.recipes[outer] = Recipe(slot.parameters, _where(slot.guard, value, slot.of(inner)), slot.by_entries)
        if slot.guard is TRUE:
            del self.core[slot.symbol]
            self.traits.pop(slot.symbol, None)
            self.plan.recipes.pop(inner, None)

    def _continuation(self, slot: SymbolSlot) -> SequenceTail:
        return self.plan.continuations.setdefault(slot.symbol, SequenceTail(slot.parameters[0], [], [], []))

    def _readings(
        self, clause: GivenClause, solutions: Iterable[tuple[Term, int, Term]]
    ) -> Iterator[tuple[SymbolSlot, int, Term]]:
        for leaf, side, rest in solutions:
            slot = slot_of(leaf, clause)
            if slot is None or (is_function(slot.symbol) and len(slot.renaming) < len(slot.parameters)):
                continue
            left_over = [x for x in clause.variables if x not in slot.renaming]
            if left_over and clause.condition.op in ("<", "<=") and not slot.renaming and rest.sort == REAL:
                rest, left_over = _extreme(rest, clause, side)
            if not left_over and self._may_use(slot, value := slot.renamed(rest)):
                yield slot, side, value

    def _after_defining(self, clause: GivenClause) -> GivenClause:
        """What is left to check of an equation, once it has been made a definition if it can be."""
        with suppress(SortError):
            difference = _difference(clause.condition)
            for slot, _, value in self._readings(clause, chain(isolations(difference), quadratic_roots(difference))):
                symbol, sides = slot.symbol, clause.condition.args
                is_whole_side = any(side.op in ("var", "apply", "index") for side in sides)
                if (self.is_loose and not is_whole_side) or (
                    is_function(symbol) and self.traits[symbol].stated and slot.guard is not TRUE
                ):
                    continue
                if clause.is_endless and symbol.inputs == (INTEGER,):
                    self._continuation(slot).equals.append((value, slot.guard))
                # A first term and a recurrence seldom overlap, but two recurrences may.
                is_alone = (symbol, bool(clause.variables)) not in self._defined and is_whole_side
                self._defined.add((symbol, bool(clause.variables)))
                self._set(slot, value)
                leaves = [side for side in sides if side.op in ("var", "apply") and side.value == symbol]
                return clause._replace(condition=make("real", leaves[0])) if is_alone and leaves else clause
        return clause

    def _layer_of(self, clause: GivenClause) -> int:
        is_affine = any(degree(minus(*clause.condition.args), x, linearly=True) == 1 for x in self._candidates(clause))
        return (
            1 if not is_affine else 2 if any(side.op == "zero" or side is ZERO for side in clause.condition.args) else 0
        )

    def _candidates(self, clause: GivenClause) -> list[Symbol]:
        rich = [x for x in self.core if x in clause.condition.free and (x.inputs or x.random or x.sort.sizes)]
        return sorted(rich, key=lambda x: bool(x.random or x.inputs))[::-1]

    def _has_sign(self, symbol: Symbol) -> bool:
        sides = (clause.condition.args for clause in self.clauses if clause.condition.op in ("<", "<="))
        return any(a is ZERO and symbol in b.free and b.op in ("var", "apply", "index") for a, b in sides)

    def _adjust(self, clause: GivenClause) -> None:
        """Meets an equation such as E[X] = 0 or norm(x) = 1 by shifting or scaling a symbol."""
        for symbol in self._candidates(clause):
            uses = [part for part in subterms(clause.condition) if part.op in ("var", "apply") and part.value == symbol]
            slots = [(slot, use) for use in uses if (slot := slot_of(use, clause, any_place=True))]
            slots = [(slot, use) for slot, use in slots if len(slot.renaming) == len(clause.variables)]
            if not slots or clause.condition in self.traits.get(symbol, Traits()).centred:
                continue
            slot, use = max(slots, key=lambda pair: pair[0].offset)
            others = (
                variable(x) if not x.inputs else applied(x, parameters_of(x))
                for x in clause.condition.free
                if x != symbol and x not in clause.variables
            )
            if not self._may_use(slot, *(other for other in others if symbol.random or not other.random)):
                continue
            sides = clause.condition.args if symbol in clause.condition.args[0].free else clause.condition.args[::-1]
            power = degree(sides[0], symbol) if symbol not in sides[1].free and sides[1] is not ZERO else None
            is_affine = degree(minus(*sides), symbol, linearly=True) == 1
            scales = power and sides[0].sort == REAL and (not is_affine or self._has_sign(symbol))
            if not scales and not (is_affine and sides[0].sort in (REAL, symbol.sort)):
                continue
            outer, inner = self._wrap(slot)
            own = slot.of(inner)

            def moved(term: Term, change: Term | None = None) -> Term:
                """With the inner layer, shifted by the change, in the place of the symbol."""
                if clause.variables and not use.loose:  # noqa: B023
                    new = make("apply", *use.args, value=inner)  # noqa: B023
                    return slot.renamed(rewritten(term, {use: total([new, change or ZERO] if change else [new])}))  # noqa: B023
                new = total([own, change]) if change else own  # noqa: B023
                return slot.renamed(substitute(term, {symbol: Body(slot.parameters, new) if symbol.inputs else new}))  # noqa: B023

            if scales and power:
                ratio = make("div", slot.renamed(sides[1]), moved(sides[0]))
                value = times(
                    ratio
                    if power == 1
                    else make("sqrt", ratio)
                    if power == 2
                    else make("pow", ratio, number(1 / power)),
                    own,
                )
            else:
                direction = self.plan.new_knob(Knob("ones"), symbol.sort) if symbol.sort.sizes else ONE
                miss = moved(minus(*sides))
                slope = minus(moved(minus(*sides), direction), miss)
                slope = make("index", slope, *(ONE for _ in slope.sort.sizes)) if slope.sort.sizes else slope
                step = make("div", miss if miss.sort.sizes else times(miss, direction), slope)
                value = _where(compare(slope, "!=", 0), minus(own, step), own)
            self.plan.recipes[outer] = Recipe(slot.parameters, _where(slot.guard, value, own))
            return

    def _bound(self, clause: GivenClause) -> None:
        readings = [
            each
            for each in self._readings(clause, isolations(_difference(clause.condition)))
            if not is_function(each[0].symbol)
        ]
        readings = [each for each in readings if not self.is_loose or not each[2].free]

        def merit(reading: tuple[SymbolSlot, int, Term]) -> tuple[bool, bool, bool, int, int]:
            symbol = reading[0].symbol
            is_side = any(side.op in ("var", "apply") and side.value == symbol for side in clause.condition.args)
            return bool(reading[0].renaming), symbol.random, is_side, reading[0].offset, self.symbols.index(symbol)

        if readings:
            slot, side, value = max(readings, key=merit)
            self.bounds.setdefault(slot.symbol, []).append(SlotBound(slot, side, clause.condition.op == "<", value))
        if readings and clause.is_endless and slot.symbol.inputs == (INTEGER,):
            continuation, x = self._continuation(slot), Symbol("~value")
            continuation.bounds.append(value)
            if not any(symbol.inputs or symbol.random or is_hidden(symbol) for symbol in value.free):
                continuation.invariants.append(bind(x, make(clause.condition.op, *(variable(x), value)[::side])))

    def _matrix(self, clause: GivenClause) -> None:
        name, matrix, plan = clause.condition.op, clause.condition.args[0], self.plan
        if name in ("symmetric", "diagonal"):
            if slot := slot_of(matrix, clause):
                self.forms.setdefault(slot.symbol, "symmetric" if name == "symmetric" else "diagonal")
            return
        readings = [
            each
            for each in self._readings(clause, isolations(signed_parts(matrix)))
            if each[0].symbol.sort == matrix.sort
        ]
        if not readings or (name == "orthogonal" and matrix.op not in ("var", "apply")):
            return
        slot, side, rest = readings[0]
        form = self.forms.get(slot.symbol)

        def knob(knob: Knob) -> Term:
            return plan.new_knob(knob._replace(owner=slot.symbol), matrix.sort, slot.parameters)

        if name == "orthogonal":
            skew, unit = knob(Knob(form="skew")), make("identity", matrix.sort.sizes[0])
            self._set(
                slot, times(minus(unit, skew), make("inverse", total([unit, skew])), knob(Knob("sign", "diagonal")))
            )
            return
        stretch = knob(Knob("positive" if name == "pd" else "nonnegative", "diagonal"))
        if form != "diagonal":
            shear = total([make("identity", matrix.sort.sizes[0]), knob(Knob(form="triangular"))])
            stretch = times(shear, stretch, make("transpose", shear))
        self._set(slot, total([rest, stretch]) if side > 0 else minus(rest, stretch))

    def _finish(self, symbol: Symbol) -> None:
        """Puts the bounds round the innermost layer, and makes what is left a knob."""
        plan, groups = self.plan, dict[tuple[Term, bool], list[SlotBound]]()
        for bound in self.bounds.get(symbol, ()):
            groups.setdefault((bound.slot.guard, bound.slot.by_entries), []).append(bound)
        # A bound that moves is the one worth meeting exactly, so the others are clipped onto its result.
        *clipped, main = sorted(groups.values(), key=lambda group: any(bound.value.free for bound in group)) or [[]]
        for slot, side, is_strict, value in (bound for group in clipped for bound in group):
            outer, inner = self._wrap(slot)
            own = slot.of(inner)
            kept = (
                total([value, times(-side, make("abs", minus(own, value)))])
                if is_strict
                else make("min" if side > 0 else "max", own, value)
            )
            plan.recipes[outer] = Recipe(slot.parameters, _where(slot.guard, kept, own), slot.by_entries)
        if main:
            slot = main[0].slot
            ends = [[bound for bound in main if bound.side == side] for side in (-1, 1)]
            lower, upper = (
                reduce(lambda a, b: make(op, a, b), (bound.value for bound in end)) if end else None
                for end, op in zip(ends, ("max", "min"), strict=True)
            )
            is_open = [any(bound.is_strict and (len(end) == 1 or bound.value.free) for bound in end) for end in ends]

            def knob(knob: Knob) -> Term:
                owned = knob._replace(owner=symbol)
                if slot.by_entries:
                    return slot.of(plan.new_knob(owned, symbol.sort).value)
                return plan.new_knob(owned, REAL, slot.parameters)

            self._set(slot, between(lower, upper, knob, is_open=is_open, is_whole=symbol in self.integers))
        if symbol in self.core and not is_function(symbol):
            kind = "whole" if symbol in self.integers else "real"
            plan.knobs[self.core[symbol]] = Knob(kind, self.forms.get(symbol, "full"), symbol)  # type: ignore[arg-type]


def _offset_from(parameter: Symbol, index: Term) -> int:
    """Of an index from the parameter. One that does not move with it counts as earlier."""
    if parameter not in index.free:
        return -1
    found = shift_of(index)
    return found[1] if found and found[0] is variable(parameter) else 0


def _extreme(term: Term, clause: GivenClause, side: int) -> tuple[Term, list[Symbol]]:
    """The tightest of a bound's values over the clause's ranges, and the variables that have no finite range."""
    for x in reversed(clause.variables):
        ends = ends_of(bind(x, clause.guard).args[0])
        if not (ends.is_integer and ends.lower and ends.upper) or ends.lower[0][0].loose or ends.upper[0][0].loose:
            return term, [x]
        first, last = ends.lower[0][0], ends.upper[0][0]
        term = _where(
            compare(first, "<=", last), make("minimum" if side > 0 else "maximum", bind(x, term), first, last), ZERO
        )
    return term, []


def with_functions(planner: Planner, families: Sequence[str]) -> Plan:
    """The plan with a template for each function, from the family at its position."""
    base = planner.plan
    plan = replace(base, knobs=dict(base.knobs), recipes=dict(base.recipes), checks=list(base.checks), closed=set())
    for (symbol, traits), family in zip(planner.traits.items(), families, strict=True):
        core = planner.core[symbol]
        plan.recipes[core], is_sure = template(plan, core, symbol, traits, family)
        plan.checks += (clause.closed() for clause in traits.stated if not is_sure or core != symbol)
    return plan
