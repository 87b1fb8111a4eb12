"""A step of the form c*x*y <= a*x^2 + b*y^2 is Young's inequality, whatever x and y are, and needs c^2 <= 4*a*b.

With a wrong constant it fails only in a narrow band, which random examples miss or which some range seems to avoid."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from lemmacheck.verify.audit.judging.clearing import Candidate, Inquiry
from lemmacheck.verify.audit.judging.edits import edits_of
from lemmacheck.verify.audit.judging.forms import StepAssertion
from lemmacheck.verify.audit.judging.monomials import Expansion, Monomial, expansion
from lemmacheck.verify.audit.judging.rewriting import Variant
from lemmacheck.verify.audit.judging.witnessing import Suspicion
from lemmacheck.verify.trusted.written.operations import make, minus, times
from lemmacheck.verify.trusted.written.tree import TWO, SortError, Term, number


def _product(*monomials: Monomial) -> Expansion:
    """With its roots multiplied out. An inner product counts as the two norms that bound it."""
    powers = defaultdict[Term, fmpq](fmpq)
    for factor, power in (pair for monomial in monomials for pair in monomial.powers):
        for part in [make("norm", x, TWO) for x in factor.args] if factor.op == "dot" else [factor]:
            powers[part] += power
    return expansion(times(*(make("pow", part, number(power)) for part, power in powers.items() if power)))


def _share_needed(step: StepAssertion) -> fmpq | None:
    """c^2/(4*a*b), if it has that form."""
    with suppress(SortError):
        room = expansion(minus(*step.ascending[::-1]))
        match sorted(room.items(), key=lambda entry: entry[1]):
            case [(product, c), (first, a), (second, b)] if c < 0 < a:
                is_plain = not (product.under or first.under or second.under)
                square, pair = _product(product, product), _product(first, second)
                if is_plain and len(square) == 1 and square.keys() == pair.keys():
                    return c * c * min(square.values()) / (4 * a * b * min(pair.values()))
    return None


def misweighted(search: Inquiry) -> Iterator[Suspicion]:
    base = search.bases[-1]
    if not base.assertion.is_equation and (share := _share_needed(base.assertion)) and share > 1:
        edits = edits_of(base.assertion, ("numeral", "multiple"))
        edit = next((each for each in edits if _share_needed(each.edited) == 1), None)
        reason = "It has the form of Young's inequality, with weights that are too small."
        yield Suspicion(Candidate(base, Variant(base.assertion)), reason, edit)
