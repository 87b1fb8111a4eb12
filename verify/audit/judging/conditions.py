"""The plain side conditions that authors leave unsaid, and which of them a step needs."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmacheck.verify.audit.judging.forms import closed, factors, leaves, named_parts, open_parts
from lemmacheck.verify.audit.judging.trials import Trials
from lemmacheck.verify.search.theories.refute.arrays import Numbers
from lemmacheck.verify.trusted.written.binding import for_all
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import OO, TRUE, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import (
    INTEGER,
    ONE,
    REAL,
    TWO,
    ZERO,
    Symbol,
    Term,
    number,
    subterms,
    symbols_of,
    variable,
)

ENOUGH = 8  # examples, for a condition to be believed
_SUPPORT = (12, 25)  # examples that one further condition, or two, must leave
_MOST_PAIRED = 7


class Proviso(NamedTuple):
    """A condition, with the examples that meet it."""

    terms: tuple[Term, ...]
    meets: Numbers


def _everywhere(symbol: Symbol, sign: str, bound: Term, among: Sequence[Term]) -> tuple[Term, ...]:
    """That each value of the symbol in those terms is on that side of the bound."""
    values = list(dict.fromkeys(part for term in among for part in named_parts(term) if part.value == symbol))

    def stated(value: Term) -> Term:
        return make(sign, value) if symbol.sort.sizes else chain(value, sign, bound)

    if not any(value.loose for value in values):
        return tuple(map(stated, values))
    places = [Symbol(f"u{k + 1}", REAL if sort == INTEGER else sort) for k, sort in enumerate(symbol.inputs)]
    found = stated(make("apply", *map(variable, places), value=symbol))
    for place, sort in reversed(list(zip(places, symbol.inputs, strict=True))):
        found = for_all(place, make("integer", variable(place)) if sort == INTEGER else TRUE, found, place.name)
    return (found,)


def _numbers_in(terms: Sequence[Term]) -> list[Symbol]:
    named = {part.value for term in terms for part in named_parts(term)}
    return sorted((symbol for symbol in named if symbol.sort == REAL), key=lambda symbol: symbol.name)


def by_form(trials: Trials, terms: Sequence[Term]) -> list[Term]:
    """That the opaque norms and probabilities are not negative, that indices are whole, and derivatives exist."""
    numbers, nature = _numbers_in(terms), trials.nature
    found = [each for x in numbers if x.name in nature.nonnegative for each in _everywhere(x, ">=", ZERO, terms)]
    found += [chain(variable(x), ">=", ONE) for x in numbers if x in nature.sizes]
    slopes = (part.args[0] for part in subterms(*terms) if part.op in ("grad", "diff") and not part.args[0].loose)
    found += [make("differentiable", f, ONE) for f in dict.fromkeys(slopes) if f.args[0].op == "apply"]
    return found + [
        make("integer", variable(x))
        for x in numbers
        if (x.name in nature.integers or x in nature.sizes) and not x.inputs
    ]


def _guarded(terms: Sequence[Term]) -> Iterator[tuple[Term, str]]:
    """The parts that must be positive, or not zero, or not negative, for the terms to have values."""
    for part in subterms(*terms):
        is_root = part.op == "sqrt"
        if part.op == "pow" and part.sort == REAL and not (part.args[1].op == "num" and part.args[1].value.q == 1):
            yield part.args[0], ">"
        elif part.op in ("log", "log2", "gamma") or is_root:
            yield part.args[0], ">=" if is_root else ">"
        elif part.op == "div":
            yield from (
                (each.args[0] if each.op in ("pow", "sqrt") else each, "!=") for _, each in factors(part.args[1])
            )


def _positivity(trials: Trials, symbol: Symbol, sign: str, terms: Sequence[Term]) -> Proviso:
    if symbol.inputs:
        return Proviso(_everywhere(symbol, sign, ZERO, terms), ~trials.is_signed(symbol))
    condition = chain(variable(symbol), sign, ZERO)
    return Proviso((condition,), trials.margins(condition) > 0)


def _is_member(term: Term) -> bool:
    return term.op == "apply" and {*term.value.inputs} == {INTEGER}


def is_evident(need: Term) -> bool:
    """Whether the form of a term shows that it has the sign that is needed."""
    part = need.args[0]
    is_square = part.op == "pow" and part.args[1] is TWO
    is_power = part.op == "exp" or (part.op == "pow" and part.args[0].op in ("e", "num"))
    is_weak = need.value == (">=",) and need.args[1] is ZERO
    return (is_power and need.args[1] is ZERO) or (is_weak and (is_square or part.op in ("norm", "abs", "sqrt", "P")))


def usual_conditions(
    trials: Trials, goal: Term, given: Numbers, others: Sequence[Term], needs: Sequence[Term], *, is_frugal: bool
) -> list[Term]:
    """Signs and domains under which the goal and the needs hold in the `given` examples.

    `others` are the claim's further terms, which must have values too."""
    terms = [goal, *others]
    guarded = [(part, sign) for part, sign in dict.fromkeys(_guarded(terms)) if part.free]
    strict = {part.value for part, sign in guarded if sign != ">=" and part.op in ("var", "apply")}
    found = list(needs)
    given = given & trials.meeting(needs)
    for part, sign in guarded:
        if not part.loose and part.op not in ("var", "apply") and not part.random:
            tried = given & trials.is_positive
            seen = trials.margins(chain(part, ">", ZERO))[tried]
            is_compound = any(leaf.op not in ("var", "apply") for leaf in leaves(part))
            if (seen < 0).any() or (is_compound and sign != ">="):
                found.append(chain(part, ">" if (seen >= 0).all() else sign, ZERO))
                given = given & (trials.margins(found[-1]) > 0)
    margins, doubtful = trials.margins(goal), symbols_of(*(part for part, _ in guarded))
    divisors = symbols_of(*(part for part, sign in guarded if sign != ">="))
    is_known = given & trials.is_positive & (margins > 0)
    is_bad = margins <= 0 if is_known.sum() > 0.9 * (given & trials.is_positive).sum() else margins < 0
    if is_frugal and (margins[given & trials.is_positive] < 0).any():  # the examples ignore some premise
        is_bad = np.zeros_like(given)
    in_use = {part.value for part in subterms(*terms, into=lambda part: () if _is_member(part) else part.args)}
    kept = {
        x: _positivity(trials, x, ">" if x in divisors or not is_frugal else ">=", terms)
        for x in _numbers_in(terms)
        if x in in_use and x not in trials.nature.sizes and (x in strict or x.name not in trials.nature.nonnegative)
    }
    for x in list(kept):
        rest = np.all([given, *(each.meets for y, each in kept.items() if y != x)], axis=0)
        admitted = rest & ~kept[x].meets
        is_stated = not (given & ~kept[x].meets).any() and not x.inputs and x.name not in trials.nature.nonnegative
        is_idle = x not in strict and not is_bad[admitted].any() and (x not in doubtful or admitted.sum() > 2)
        # An identity seldom needs the signs of a whole sequence or function.
        is_beside_the_point = x.inputs and x not in doubtful and is_idle and "==" in (goal.op, *(goal.value or ()))
        if is_stated or (is_frugal and is_idle) or is_beside_the_point:
            del kept[x]
    return [*(term for each in kept.values() for term in each.terms), *found]


def unstated_signs(trials: Trials, terms: Sequence[Term], given: Numbers) -> list[Term]:
    """That the plain numbers in the terms are positive, where the `given` examples do not show that already."""
    numbers = (x for x in _numbers_in(terms) if not (x.inputs or x.random or x in trials.nature.sizes))
    signs = (chain(variable(x), ">", ZERO) for x in numbers)
    return [sign for sign in signs if (given & (trials.margins(sign) <= 0)).any()]


def without_weaker(conditions: Sequence[Term], known: Sequence[Term]) -> list[Term]:
    """Each once, and without those that are known or that a strict inequality implies."""
    stated, found = set(map(plain, known)), {plain(each): each for each in conditions}
    strict = {frozenset(x.args) for x in (*stated, *found) if x.op == "<"}
    implied = {x for x in found if x.op == "!=" and frozenset(x.args) in strict}
    implied |= {x for x in found if x.op == "<=" and make("<", *x.args) in (*stated, *found)}
    return [each for key, each in found.items() if key not in stated | implied]


def _is_plainly_positive(term: Term) -> bool:
    """Given that all names are."""
    if term.op in ("add", "mul", "div", "sqrt", "pow", "max", "min"):
        return all(map(_is_plainly_positive, term.args[: 1 if term.op == "pow" else None]))
    return term.op in ("var", "apply", "exp", "e", "pi", "factorial") or (term.op == "num" and term.value > 0)


def _domains(term: Term) -> Iterator[Term]:
    """What one operation asks of its arguments, in the form that an author would mean."""
    if term.op in ("log", "log2", "sqrt", "div") or (term.op == "pow" and term.sort == REAL):
        exponent = term.args[-1] if term.op == "pow" else None
        if exponent is None or not (exponent.op == "num" and exponent.value.q == 1 and exponent.value >= 0):
            whole = term.args[term.op == "div"]
            parts = (part.args[0] if part.op in ("pow", "sqrt") else part for _, part in factors(whole))
            yield from (chain(part, ">", ZERO) for part in (*parts, whole))
    elif term.op == "binomial":
        yield chain(term.args[0], ">=", term.args[1])
    elif term.op == "sum" and term.args[2] is OO:
        powers = (part for part in subterms(term.args[0]) if part.op == "pow" and part.args[1].loose)
        yield from (chain(x.args[0], "<", ONE) for x in powers if x.sort == REAL and not x.args[0].loose)


def domain_conditions(trials: Trials, terms: Sequence[Term], given: Numbers) -> list[Term]:
    """Conditions under which the terms surely have values if all names are positive, and which enough examples meet."""
    found, given = list[Term](), given & trials.is_positive
    for part, around in dict.fromkeys(pair for term in terms for pair in open_parts(term)):
        for condition in (x for x in _domains(part) if x.free):
            is_evident = condition.args[1] is ZERO and _is_plainly_positive(condition.args[0])
            condition = closed(condition, around)
            if not is_evident and condition not in found and (given & trials.meeting([condition])).sum() >= ENOUGH:
                found.append(condition)
                given = given & trials.meeting([condition])
    return found


def settles_an_event(trials: Trials, goal: Term, conditions: Sequence[Term]) -> bool:
    """Whether signs of random names leave some chance in the goal at 0, so that the step would say nothing."""
    signed = {symbol for symbol in symbols_of(*conditions) if symbol.random}
    chances = (x for x in leaves(*goal.args) if signed & x.free and any(part.op == "P" for part in subterms(x)))
    return any((trials.margins(chain(x, "==", ZERO))[trials.is_positive] > 0).all() for x in chances if x.sort == REAL)


def _provisos(trials: Trials, goal: Term, *, is_equation: bool) -> Iterator[Proviso]:
    def tested(left: Term, sign: str, right: Term) -> Proviso:
        return Proviso((condition := chain(left, sign, right),), trials.margins(condition) > 0)

    numbers = _numbers_in([goal])
    variables = [variable(x) for x in numbers if not x.inputs and x not in trials.nature.sizes]
    whole = [x for x in variables if x.value.name in trials.nature.integers]
    for matrix in sorted(goal.free, key=lambda symbol: symbol.name):
        if matrix.sort.kind == "matrix" and matrix.sort.sizes[0] is matrix.sort.sizes[1]:
            for trait in ("symmetric",) if is_equation else ("pd",):
                yield Proviso(_everywhere(matrix, trait, ZERO, [goal]), trials.is_tame(matrix))
    for x in variables:
        yield tested(x, ">=", TWO if x in whole else ONE)
        yield from [] if x in whole else [tested(x, "<=", ONE)]
    for function in (symbol for symbol in numbers if symbol.inputs):
        yield Proviso(_everywhere(function, "<=", ONE, [goal]), trials.is_small(function))
    for x, y in permutations(variables[:_MOST_PAIRED], 2):
        yield tested(x, "<=", y)
    for x in variables:
        yield from (tested(x, ">=", number(bound)) for bound in (2, 3))
        yield from [] if x in whole else [tested(x, "<=", number(fmpq(1, k))) for k in (2, 4)]
    for x, y in combinations([x for x in variables if x not in whole][:_MOST_PAIRED], 2):
        yield tested(make("mul", x, y), "<=", ONE)


def rescue(trials: Trials, goal: Term, given: Numbers, *, is_equation: bool, most: int = 2) -> Proviso | None:
    """One or two conditions on single names, under which the goal holds in all of enough examples."""
    margins = trials.margins(goal)
    tested, fails = given & (margins != 0), given & (margins < 0)
    if (tested & ~fails).sum() < _SUPPORT[0]:
        return None
    options = list(_provisos(trials, goal, is_equation=is_equation))
    is_tie = trials.margins(chain(goal.args[0], "==", goal.args[1])) > 0
    for count in range(1, most + 1):
        for chosen in combinations(options, count):
            meets = chosen[0].meets & chosen[-1].meets
            if not (fails & meets).any() and (tested & meets).sum() >= _SUPPORT[count - 1]:
                is_forced = count > 1 and (is_tie | ~tested | ~meets).all()  # as by m <= n and n <= m
                if not is_forced:
                    return Proviso(tuple(term for each in chosen for term in each.terms), meets)
    return None


def holds_in_the_limit(trials: Trials, goal: Term, given: Numbers) -> bool:
    """Whether it holds once some number is small or large enough."""
    margins = trials.margins(goal)
    tested = given & (margins != 0)
    for symbol in (x for x in _numbers_in([goal]) if not x.inputs and not x.random and x not in trials.nature.sizes):
        order = trials.symbol(symbol, (), 0)[0][tested].argsort()
        ends = (order[-_SUPPORT[0] :], order[: _SUPPORT[0]])[: 1 if symbol.name in trials.nature.integers else 2]
        if any((margins[tested][end] > 0).all() for end in ends):
            return True
    return False
