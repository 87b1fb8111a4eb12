"""A step as two terms and a sign, and the ways in which terms are taken apart here."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.written.binding import at, for_all, fresh, rebuilt
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import OO, all_of, make, total
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INFINITY, ONE, REAL, Sort, Symbol, Term, subterms, variable

OVER_INTEGERS = ("sum", "product", "maximum", "minimum")
# A leaf is a largest subterm that has none of these on top: a name, a function's value, a norm, a sum or a mean.
ARITHMETIC = frozenset(
    {"add", "neg", "mul", "div", "pow", "sqrt", "exp", "log", "log2", "abs", "min", "max", "num", "pi", "e", "oo"}
    | {"sin", "cos", "tan", "sinh", "cosh", "tanh", "floor", "ceil", "gamma", "factorial", "binomial", "sign", "zero"}
)
OPPOSITE = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_LARGEST_TO_EXPAND = 60  # parts


class StepAssertion(NamedTuple):
    left: Term
    sign: str  # one of OPPOSITE
    right: Term

    @property
    def term(self) -> Term:
        return chain(*self)

    @property
    def ascending(self) -> tuple[Term, Term]:
        """Its sides, with the one that it calls the smaller first."""
        return (self.right, self.left) if ">" in self.sign else (self.left, self.right)

    @property
    def weak(self) -> Term:
        """Without strictness, which samples cannot tell."""
        return chain(self.left, {"<": "<=", ">": ">="}.get(self.sign, self.sign), self.right)

    @property
    def equation(self) -> Term:
        return chain(self.left, "==", self.right)

    @property
    def is_equation(self) -> bool:
        return self.sign == "=="

    @property
    def free(self) -> frozenset[Symbol]:
        return self.left.free | self.right.free

    @property
    def is_trivial(self) -> bool:
        return plain(self.left) is plain(self.right)


@lru_cache(maxsize=1 << 14)
def bare(term: Term) -> Term:
    """Without what only serves printing. Unlike `plain` it keeps the names of bound variables, and P and Var."""
    return bare(term.args[0]) if term.op == "shown" else rebuilt(term, [bare(arg) for arg in term.args])


def canonical(leaf: Term) -> Term:
    """What the spellings of a leaf share, as |x - y| and |y - x| do."""
    with suppress(Rejected):
        if leaf.args and not leaf.loose and leaf.size < _LARGEST_TO_EXPAND:
            return normaliser().normal(plain(leaf))
    return plain(leaf)


def summands(term: Term, sign: int = 1) -> list[tuple[int, Term]]:
    if term.op in ("add", "neg"):
        return [part for arg in term.args for part in summands(arg, -sign if term.op == "neg" else sign)]
    if term.op in ("mul", "div") and term.args[0].op == "neg":
        return summands(make(term.op, term.args[0].args[0], *term.args[1:]), -sign)
    return [] if term.op == "zero" or (term.op == "num" and not term.value) else [(sign, term)]


def added(parts: Iterable[tuple[int, Term]], sort: Sort = REAL) -> Term:
    return total((part if sign > 0 else make("neg", part) for sign, part in parts), sort)


def factors(term: Term, power: int = 1) -> list[tuple[int, Term]]:
    """Each with its power, 1 or -1."""
    if term.op == "mul":
        return [part for arg in term.args for part in factors(arg, power)]
    if term.op == "div":
        return [*factors(term.args[0], power), *factors(term.args[1], -power)]
    return [] if term is ONE else [(power, term)]


def multiplied(parts: list[tuple[int, Term]]) -> Term:
    def product(side: int) -> Term:
        own = [part for power, part in parts if power == side]
        return make("mul", *own) if own[1:] else own[0] if own else ONE

    return product(1) if product(-1) is ONE else make("div", product(1), product(-1))


def leaves(*terms: Term) -> list[Term]:
    parts = subterms(*terms, into=lambda part: part.args if part.op in ARITHMETIC else ())
    return [part for part in parts if part.op not in ARITHMETIC and part.free]


def named_parts(term: Term) -> Iterator[Term]:
    return (part for part in subterms(term) if part.op in ("var", "apply"))


class Opened(NamedTuple):
    """A binder's variable, set free."""

    symbol: Symbol
    guard: Term


def opened_under(binder: Term, taken: Iterable[Symbol]) -> Opened:
    """A variable for a sum, an integral, a supremum or the like, by the name that the author gave it."""
    function = binder.args[binder.op in ("sup", "inf", "forall")]
    symbol = fresh(function.value.name or "u", {*taken, *binder.free}, function.value.sort)
    x = variable(symbol)
    if binder.op in ("sup", "inf", "forall"):
        return Opened(symbol, at(binder.args[0], x))
    if binder.op not in (*OVER_INTEGERS, "integral"):
        return Opened(symbol, all_of())
    sign, (lower, upper) = "<" if binder.op == "integral" else "<=", binder.args[1:]
    ends = [chain(lower, sign, x)] * (lower.sort != INFINITY) + [chain(x, sign, upper)] * (upper is not OO)
    return Opened(symbol, all_of(*[make("integer", x)] * (binder.op != "integral"), *ends))


def open_parts(term: Term, around: tuple[Opened, ...] = ()) -> Iterator[tuple[Term, tuple[Opened, ...]]]:
    """Each subterm, with the variables that are bound round it set free."""
    yield term, around
    for arg in term.args:
        if arg.op == "lambda":
            inner = opened_under(term, (each.symbol for each in around))
            yield from open_parts(at(arg, variable(inner.symbol)), (*around, inner))
        elif arg.free:
            yield from open_parts(arg, around)


def closed(condition: Term, around: Iterable[Opened]) -> Term:
    """For all values of those of the variables that it holds."""
    for symbol, guard in reversed(list(around)):
        condition = for_all(symbol, guard, condition, symbol.name) if symbol in condition.free else condition
    return condition
