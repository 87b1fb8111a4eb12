"""Terms as a person would write them, for the eye alone: the result may be defined where the term is not."""

from collections.abc import Sequence
from itertools import groupby

from flint import fmpq

from lemmacheck.verify.search.theories.relevance import signed_parts
from lemmacheck.verify.trusted.terms.arranging import sides
from lemmacheck.verify.trusted.terms.logic import CONNECTIVES, SIGNS
from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr, node, variable
from lemmacheck.verify.trusted.written.binding import rebuilt
from lemmacheck.verify.trusted.written.layout import decimal_of
from lemmacheck.verify.trusted.written.operations import make, total, zero_of
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, SortError, Term, number, subterms

ELLIPSIS = "…"
_MOST_ARGUMENTS, _SMALL = 4, 12
_SMALL_POWERS = (TWO, number(3), number(4))  # written out as factors, so that they can cancel
_VALUES = {("exp", ZERO): ONE, ("cos", ZERO): ONE, ("sin", ZERO): ZERO, ("log", ONE): ZERO, ("pow", ONE): ONE}


def _is_name_or_its_inverse(term: Term) -> bool:
    name = term.args[1] if term.op == "div" and term.args[0].op == "num" else term
    return name.op == "var" and name.sort == REAL


def _factors(term: Term) -> tuple[fmpq, list[Term], list[Term]]:
    """Its numerical coefficient, the other factors in their order, and the divisors."""
    if term.op in ("num", "zero"):
        return term.value if term.op == "num" else fmpq(0), [], []
    if term.op == "pow" and term.args[1] in _SMALL_POWERS and _is_name_or_its_inverse(term.args[0]):
        weight, above, below = _factors(term.args[0])
        return weight ** (power := int(term.args[1].value)), above * power, below * power
    if term.op not in ("neg", "mul", "div") or (term.op == "div" and term.args[1] is ZERO):
        return fmpq(1), [term], []
    coefficient, above, below = fmpq(-1 if term.op == "neg" else 1), list[Term](), list[Term]()
    for k, (weight, over, under) in enumerate(map(_factors, term.args)):
        if term.op == "div" and k == 1:
            weight, over, under = (1 / weight, under, over) if weight else (fmpq(1), [], [term.args[1]])
        coefficient, above, below = coefficient * weight, above + over, below + under
    return coefficient, above, below


def _product(factors: Sequence[Term]) -> Term:
    runs = [(factor, len(list(run))) for factor, run in groupby(factors) if factor is not ONE]
    parts = [
        part
        for factor, count in runs
        for part in ([make("pow", factor, number(count))] if count > 1 and factor.sort == REAL else [factor] * count)
    ]
    return make("mul", *parts) if len(parts) > 1 else parts[0] if parts else ONE


def _is_decimal(value: fmpq) -> bool:
    return value.q >= 100 and value.q % 5 == 0 and decimal_of(value).op != "num"


def _scaled(coefficient: fmpq, above: list[Term], below: list[Term]) -> Term:
    size, above, below = abs(coefficient), list(above), list(below)
    for factor in [each for each in below if each is not ZERO]:
        if factor in above:
            above.remove(factor)
            below.remove(factor)
    top, bottom = (size, fmpq(1)) if _is_decimal(size) else (fmpq(size.p), fmpq(size.q))
    whole, divisor = _product([number(top), *above]), _product([number(bottom), *below])
    whole = whole if divisor is ONE else make("div", whole, divisor)
    return make("neg", whole) if coefficient < 0 else whole


def _balanced(comparison: Term) -> Term:
    """A comparison of a difference with 0 as one of its two parts."""
    left, right = comparison.args
    if ZERO not in (left, right) or left.sort != right.sort:
        return comparison
    parts = [(sign, part) for sign, part in (*signed_parts(left, 1), *signed_parts(right, -1)) if part is not ZERO]
    if comparison.op in ("==", "!=") and len({sign for sign, _ in parts}) == 1:
        return comparison
    return make(comparison.op, *(total([part for sign, part in parts if sign == side]) for side in (1, -1)))


def _sum(term: Term) -> Term:
    """With like terms gathered, and a positive one first."""
    weights: dict[tuple[tuple[Term, ...], tuple[Term, ...]], fmpq] = {}
    for sign, part in signed_parts(term, 1):
        weight, above, below = _factors(part)
        key = tuple(above), tuple(below)
        weights[key] = weights.get(key, fmpq(0)) + sign * weight
    parts = [_scaled(weight, list(above), list(below)) for (above, below), weight in weights.items() if weight]
    if first := next((k for k, part in enumerate(parts) if part.op != "neg"), 0):
        parts.insert(0, parts.pop(first))
    return make("add", *parts) if len(parts) > 1 else parts[0] if parts else zero_of(term.sort)


def _tidied_node(term: Term) -> Term:
    if term.args and (value := _VALUES.get((term.op, term.args[0]))):
        return value
    if term.op == "neg" and term.args[0].op == "add" and any(part.op == "neg" for part in term.args[0].args):
        return _sum(term)
    if term.op == "pow" and term.args[0].op == "neg" and term.args[1] is TWO:
        return make("pow", *term.args[0].args, TWO)
    if term.op in ("neg", "mul", "div") and (term.sort == REAL or term.sort.sizes):
        coefficient, above, below = _factors(term)
        return _scaled(coefficient, above, below) if coefficient else zero_of(term.sort)
    if term.op == "pow" and term.args[1] is ONE:
        return term.args[0]
    if term.op in ("<", "<=", "==", "!="):
        return _balanced(term)
    if term.op == "E" and term.args[0].op == "indicator":
        return make("P", *term.args[0].args)
    return _sum(term) if term.op == "add" else term


def tidied(term: Term) -> Term:
    """With signs and numerals gathered, and without zeros and ones that do nothing."""
    done: dict[Term, Term] = {}
    try:
        for part in subterms(term):
            done[part] = _tidied_node(rebuilt(part, [done[arg] for arg in part.args]))
        whole, done = done[term], {}
        for part in subterms(whole):
            is_decimal = part.op == "num" and _is_decimal(abs(part.value))
            done[part] = decimal_of(part.value) if is_decimal else rebuilt(part, [done[arg] for arg in part.args])
    except SortError:
        return term
    return done[whole]


def _dots(left_out: Expr) -> Expr:
    """Numbered, so that the dots for two different terms are never gathered or cancelled."""
    return variable(f"{ELLIPSIS}{abs(left_out.order)}")


def elided(expr: Expr, room: int) -> Expr:
    """Its outer shape in about that many parts, with numbered dots for what lies deeper."""
    if expr.size <= max(room, _SMALL) or not expr.args:
        return expr
    if room < _SMALL and expr.op not in (*CONNECTIVES, *SIGNS, "singular", "integer", "fractional"):
        return _dots(expr)
    if expr.op in SIGNS:
        left, right = sides(expr.args[0])
        return node(expr.op, elided(left, room // 2) - elided(right, room // 2))
    args, rest = list(expr.args), []
    if expr.op in ("add", "mul", "max", "min") and len(args) > _MOST_ARGUMENTS:
        args, rest = args[:_MOST_ARGUMENTS], [_dots(expr)]
    share = room // (2 if expr.op in BINDERS else len(args)) - 1
    return node(expr.op, *(elided(arg, share) for arg in args), *rest, value=expr.value)
