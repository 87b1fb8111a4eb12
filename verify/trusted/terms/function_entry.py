"""What can be said of a function in the table of functions, and the formulas that several entries share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from flint import acb, arb_series, fmpq

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.terms.logic import TRUE, any_of, is_integer, less, negate
from lemmacheck.verify.trusted.terms.tree import ONE, Expr, Operand, lift, linear_parts, node

Branches = list[tuple[Expr, Expr]]


class KnownRelation(NamedTuple):
    """Wherever the condition is true and both are defined, the function stands in that relation to the value."""

    condition: Expr
    value: Expr
    relation: Literal["==", "<=", "<", ">=", ">"] = "=="


class Envelope(NamedTuple):
    """Wherever the condition is true, the function is defined and lies between the sum of all the terms and the sum
    of all but the last."""

    condition: Expr
    terms: list[Expr]


@dataclass(frozen=True, kw_only=True)
class Function:
    """Each callable takes the function's arguments. Those that are missing follow from `definition` or `branches`."""

    latex: str  # an operator's name, or a pattern with #1 and #2
    arity: int = 1
    in_sympy: bool = False  # whether search may hand it to SymPy, which knows it by the same name
    is_reserved: bool = True  # if not, a claims file may define the name for itself
    # True exactly where the function is defined. It is smooth in the interior of that set, unless `smooth` says less.
    domain: Callable[..., Expr] = lambda *args: TRUE
    smooth: Callable[..., Expr] | None = None
    continuous: bool = True  # on the whole domain, edges included
    definition: Callable[..., Expr] | None = None  # equal to it, and defined, on the whole domain
    branches: Callable[..., Branches] | None = None  # conditions that cover the domain, each with the value there
    derivative: Callable[..., Expr] | None = None  # with respect to the last argument
    enclose: Callable[..., Interval] | None = None
    series: Callable[..., arb_series] | None = None
    ball: Callable[..., Any] | None = None  # its value on balls, which decides nothing unless it is `holomorphic`
    # Whether complex balls avoid the branch cuts of `ball`. Arb shows poles by itself, as a result that is not finite.
    holomorphic: Callable[..., bool] | None = None
    exact: Callable[..., Expr | None] | None = None  # the value at some rational arguments
    # For arguments of some shapes, a simpler term that is defined and equal wherever the function is defined.
    explicit: Callable[..., Expr | None] | None = None
    # Recurrences and the like, for the rule `Classical`. Further terms that a step supplies follow the arguments.
    relations: Callable[..., Sequence[KnownRelation]] = lambda *args: ()
    # Bounds for all values of a parameter, which no enclosure or expansion can give. They serve the same rule.
    bounds: Callable[..., Sequence[KnownRelation]] = lambda *args: ()
    # By the place that the last argument tends to. After the arguments comes the number of terms that are wanted.
    envelopes: Mapping[Expr, Callable[..., Envelope | None]] = field(default_factory=dict)
    vanishes_at_infinity: bool = False  # as the last argument grows, whatever the others are
    bounded: bool = False  # on the whole domain
    is_an_integral: bool = False  # of an elementary function, in its last argument
    rising: bool = False  # strictly, on the whole domain
    inverse: Callable[[Expr], Expr] | None = None  # inverse(f(x)) = x on the whole domain
    reflection: int | None = None  # f(x) + f(-x), if that is constant


def builder(name: str) -> Callable[..., Expr]:
    def build(*args: Operand) -> Expr:
        return node(name, *map(lift, args))

    return build


def positive(x: Expr) -> Expr:
    return less(0, x)


def off_poles(x: Expr) -> Expr:
    return any_of(less(0, x), negate(is_integer(x)))


def off_negative_axis(z: acb) -> bool:
    return z.real > 0 or z.imag > 0 or z.imag < 0


def offset(term: Expr) -> fmpq:
    """The rational number among its summands. A recurrence is offered in the direction that makes this small."""
    return linear_parts(term).get(ONE, fmpq(0))
