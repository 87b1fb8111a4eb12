"""The sign of a term next to a point or towards infinity, read from its expansion."""

from functools import lru_cache

from flint import arb, ctx, fmpq

from lemmacheck.numerics.certified.interval import Signs
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion
from lemmacheck.verify.trusted.kernel.step import Rejected, Step, require
from lemmacheck.verify.trusted.terms.logic import SIGNS, at_most, less
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, OO, Expr, is_infinite


class Neighbourhood(Step, frozen=True):
    """A fact fails for 0 < side*(x - centre) <= 2^-reach, or for |x| >= 2^reach if the centre is infinite."""

    fact: Expr
    x: Expr
    centre: Expr
    side: int
    reach: int
    order: int

    def subcases(self, case: Case) -> list[Case]:
        x, centre, side = self.x, self.centre, self.side
        require(self.fact in case.facts and self.fact.op in SIGNS and x.op == "var", "not a comparison among the facts")
        require(abs(self.reach) < 1 << 16 and centre is not (OO if side > 0 else MINUS_OO), "not a neighbourhood")
        require(signs_near(case, self)[0].isdisjoint(SIGNS[self.fact.op]), "the expansion does not settle the sign")
        if is_infinite(centre):
            return [case.adding(less(*(-side * 2**self.reach, x)[::side]))]
        return [
            case.adding(case.undefined(centre)),
            case.adding(at_most(*(x, centre)[::side])),
            case.adding(less(*(centre + fmpq(side, 2**self.reach), x)[::side])),
        ]


@lru_cache(maxsize=1)
def signs_near(case: Case, step: Neighbourhood) -> tuple[Signs, bool]:
    """The signs that the fact's term may take there, and whether its expansion has a term that does not cancel."""
    try:
        with ctx.workprec(64 + min(step.reach, 4096)):
            expander = Expander(step.x, step.centre, step.side, arb((1, step.reach)), step.order, case)
            value = expander.expand(step.fact.args[0])
            return expander.relative_range(value).signs, bool(value.terms)
    except NoExpansion:
        raise Rejected("no expansion was found") from None
