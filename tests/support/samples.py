"""Formulas from text, and random terms, boxes and points that favour the edges of domains."""

from fractions import Fraction
from time import perf_counter

from flint import arb, fmpq

from lemmacheck.numerics.certified.interval import INFINITY, MINUS_INFINITY, Interval
from lemmacheck.verify.search.settle import settle
from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import node
from lemmacheck.verify.trusted.written.lowering import meaning

NAMED = sorted(set(FUNCTIONS) - {"div", "pow", "between"})
ELEMENTARY = ["exp", "log", "sqrt", "abs", "sin", "cos", "atan", "max", "min", "floor"]
_CONSTANTS = ["0", "1", "1", "2", "2", "3", "(-1)", "(-2)", "(1/2)", "(-1/2)", "(3/2)", "(1/3)", "pi", "e"]
_EXPONENTS = ["2", "2", "3", "4", "0", "(-1)", "(-2)", "(1/2)", "(-1/2)", "(1/3)", "(2/3)", "(3/2)"]


def term(text):
    return meaning(parse_term(text))


def formula(text):
    return meaning(parse_condition(text))


def no_value(text):
    return node("singular", term(text))


def case(*facts):
    return case_of(formula(fact) if isinstance(fact, str) else fact for fact in facts)


def statement(show, *givens):
    return Statement(tuple(map(formula, givens)), (formula(show),))


def decision(show, *givens, effort=3, seconds=60):
    """Bounded by effort, so that it does not depend on the machine's speed."""
    return settle(statement(show, *givens), 0, perf_counter() + seconds, most_effort=effort)[0]


def verdict(show, *givens, **limits):
    found = decision(show, *givens, **limits)
    return found.verdict if found else "unknown"


def random_term(rng, depth, names="xy", functions=None, binders=False):
    """As text. Subterms come back often, since cancellation is where domains get lost."""
    made = []
    functions = functions or rng.choice([ELEMENTARY, ELEMENTARY, NAMED])

    def build(depth):
        if made and rng.random() < 0.15:
            return rng.choice(made)
        if depth <= 0 or rng.random() < 0.1:
            return rng.choice(names) if names and rng.random() < 0.65 else rng.choice(_CONSTANTS)
        made.append(compound(depth - 1, rng.random()))
        return made[-1]

    def compound(depth, kind):
        if kind < 0.42:
            return f"({build(depth)} {rng.choice('++--**/')} {build(depth)})"
        if kind < 0.56:
            return f"(({build(depth)})^{rng.choice(_EXPONENTS)})"
        if kind < 0.6:
            return f"(({build(depth)})^({build(depth - 1)}))"
        if kind < 0.62:
            test = f"{build(depth - 1)} {rng.choice(['<', '<=', '==', '!='])} {build(0)}"
            return f"piecewise({build(depth)}, {test}, {build(depth)})"
        if kind < 0.66 and binders and names:
            return f"diff({build(depth)}, {rng.choice(names)})"
        if kind < 0.7 and binders and names:
            ends = rng.choice(["0", "1", "(-1)"]), rng.choice(["0", "2", "3", *names])
            return f"{rng.choice(['sum', 'product'])}({build(depth)}, {rng.choice(names)}, {ends[0]}, {ends[1]})"
        name = rng.choice(functions)
        return f"{name}({', '.join(build(depth) for _ in range(FUNCTIONS[name].arity))})"

    return build(depth)


def random_condition(rng, depth, names="xy", **options):
    kind = rng.random()
    if kind < 0.12 and depth:
        sides = (random_condition(rng, depth - 1, names, **options) for _ in range(2))
        return "(" + rng.choice([" or ", " or ", " and "]).join(sides) + ")"
    if kind < 0.18:
        return f"{rng.choice(['', '', 'not '])}{random_term(rng, depth - 1, names, **options)} in Z"
    relation = rng.choice(["<", "<=", ">", ">=", "<", "<=", ">", ">=", "==", "!="])
    return f"{random_term(rng, depth, names, **options)} {relation} {random_term(rng, depth - 1, names, **options)}"


def random_number(rng):
    """Dyadic, so that it can end an interval."""
    kind = rng.random()
    if kind < 0.55:
        return Fraction(rng.choice([0, 0, 1, 1, -1, 2, -2, 3, -3, 4]), rng.choice([1, 1, 1, 2]))
    if kind < 0.9:
        return Fraction(rng.randint(-400, 400), rng.choice([16, 64, 256]))
    return rng.choice([-1, 1]) * Fraction(2) ** rng.randint(-30, 12) + rng.choice([0, 0, 1, -1])


def exact(value):
    """A dyadic fraction as a ball of radius zero."""
    return arb((value.numerator, 1 - value.denominator.bit_length()))


def rational(value):
    return fmpq(value.numerator, value.denominator)


def interval_round(rng, value, bounded=False):
    """An interval that contains the number, often as an end."""

    def end(side):
        kind = rng.random()
        if kind < 0.3:
            return exact(value), False
        if kind < 0.38 and not bounded:
            return INFINITY if side > 0 else MINUS_INFINITY, False
        if kind < 0.6 and side * (other := random_number(rng)) > side * value:
            return exact(other), rng.random() < 0.5
        return exact(value + side * Fraction(2) ** rng.randint(-14, 2)), rng.random() < 0.3

    (lo, lo_open), (hi, hi_open) = end(-1), end(1)
    return Interval(lo, hi, lo_open, hi_open)


def bounds_round(rng, name, value):
    """Facts, as text, that the value meets."""
    facts = []
    for side, relation in ((-1, ">"), (1, "<")):
        bound = rng.choice([Fraction(0), value, value + side, value + Fraction(side, 8), random_number(rng)])
        if side * bound >= side * value and rng.random() < 0.75:
            facts.append(f"{name} {relation}{'=' if bound == value or rng.random() < 0.4 else ''} {bound}")
    return facts + [f"{name} in Z"] * (value.denominator == 1 and rng.random() < 0.3)
