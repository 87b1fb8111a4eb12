"""Expansions of special functions hold mpmath's values, from the first point that they cover."""

from functools import partial

import mpmath
import pytest
from flint import arb, ctx
from samples import term

from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion
from lemmacheck.verify.trusted.kernel.enclose.scales import as_fmpq
from lemmacheck.verify.trusted.terms.tree import MINUS_OO, OO, ZERO, variable

POLYGAMMAS = ["digamma(x)", "diff(digamma(x), x)", "diff(diff(digamma(x), x), x)"]
CASES = [
    *((f"besseli({n}, x)", partial(mpmath.besseli, abs(n)), end) for n in (0, 1, -1, 2, 7) for end in (OO, MINUS_OO)),
    *((f"besselj({order}, x)", partial(mpmath.besselj, order), OO) for order in (0, 0.5, 1, -1.5, 6)),
    *((text, partial(mpmath.psi, m), end) for m, text in enumerate(POLYGAMMAS) for end in (OO, ZERO)),
]


def size(scale, t):
    growth = sum((Evaluator({}).enclose(weight).ball() * size(inner, t) for inner, weight in scale.growth), arb(0))
    return t ** as_fmpq(scale.power) * t.log() ** as_fmpq(scale.log) * growth.exp()


@pytest.mark.parametrize(("text", "reference", "centre"), CASES)
@pytest.mark.parametrize(("start", "order"), [(4, 1), (4, 3), (32, 2), (32, 6)])
def test_the_remainder_covers_the_value(text, reference, centre, start, order):
    with ctx.workprec(200), mpmath.workdps(70):
        side = -1 if centre is OO else 1
        terms, (scale, span) = Expander(variable("x"), centre, side, arb(start), order, Evaluator({})).expand(
            term(text)
        )
        assert span.is_bounded
        for t in (start, start + 1, start + 3, 2 * start + 1, 100 * start):
            value = arb(str(reference(1 / mpmath.mpf(t) if centre is ZERO else -side * t).real)) * arb(1, 1e-55)
            known = sum((Evaluator({}).enclose(weight).ball() * size(s, arb(t)) for s, weight in terms.items()), arb(0))
            assert Interval.of((value - known) / size(scale, arb(t))).within(span)


def test_a_derivative_is_not_expanded_by_a_formula_that_is_undefined():
    with pytest.raises(NoExpansion):
        Expander(variable("x"), OO, -1, arb(4), 2, Evaluator({})).expand(term("diff(x*laguerre(2, y), y = 0)"))
