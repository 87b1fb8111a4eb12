"""What several rules need of a variable's range: a place inside it, and the limit at an end."""

from flint import arb

from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion
from lemmacheck.verify.trusted.kernel.enclose.limits import Limits
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms.logic import at_most, is_integer, less
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, OO, Expr, is_infinite


def inside(case: Case, term: Expr, x: Expr) -> Case:
    """The case with a fresh variable at a place in the range; for an integral, strictly between its ends."""
    require(term.op in ("sum", "integral"), "not a sum or an integral")
    require(x.op == "var" and x not in case.variables | term.free, "the variable is not fresh")
    lower, upper = term.args[2:]
    require(lower is not OO and upper is not MINUS_OO, "not a range")
    before = at_most if term.op == "sum" else less
    ends = [before(*pair) for pair in ((lower, x), (x, upper)) if not any(map(is_infinite, pair))]
    return case.adding(*ends, *[is_integer(x)] * (term.op == "sum"))


def limit_at(case: Case, function: Expr, x: Expr, end: Expr, side: int, order: int) -> tuple[Expr, list[Expr]]:
    """The limit, which may be infinite, and the terms that must be defined for it to be so. See `Limits`."""
    try:
        limits = Limits(Expander(x, end, side, arb((1, 40)), order, case))
        return limits.of(function), limits.needed
    except NoExpansion:
        raise Rejected("the limit was not found") from None
