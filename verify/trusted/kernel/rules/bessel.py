"""The closed form of an integral of t^m * J_nu(a*t)^2 from 0 to infinity."""

from lemmacheck.verify.trusted.kernel.algebra.bessel_integrals import shape_of
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import Rejected, Step
from lemmacheck.verify.trusted.terms.calculus import untrue
from lemmacheck.verify.trusted.terms.doubt import Doubt, either
from lemmacheck.verify.trusted.terms.functions import gamma
from lemmacheck.verify.trusted.terms.logic import FALSE, all_of, less
from lemmacheck.verify.trusted.terms.tree import OO, ZERO, Expr, node


class WeberSchafheitlin(Step, frozen=True):
    """DLMF 10.22.57. It also shows that the integral has a value."""

    term: Expr

    def value(self) -> tuple[Expr, Doubt]:
        """The closed form, and where it may not apply."""
        shape = shape_of(self.term) if self.term.op == "integral" and self.term.args[2:] == (ZERO, OO) else None
        if shape is None:
            raise Rejected("not an integral of a squared Bessel function over all t > 0")
        factor, power, order, rate, fails = shape
        half = (1 - power) / 2
        ratio = gamma(-power) * gamma(order + (1 - half)) / (gamma(half) ** 2 * gamma(order + half))
        converges = all_of(less(power, 0), less(0, 2 * order + (power + 1)))
        return factor * 2**power / rate ** (power + 1) * ratio, either(fails, untrue(converges))

    def subcases(self, case: Case) -> list[Case]:
        value, fails = self.value()
        return [case.adding(fails), case.replacing({node("singular", self.term): FALSE, self.term: value})]
