"""The names under which a reader knows the inequalities that search proves as lemmas."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from lemmacheck.verify.search.tactics.standard_bounds import Standard, standards, uses
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, linear_parts, subterms
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import TWO, Term

UNNAMED = "the standard bound"
# By the start of a standard bound's pattern and of the bound; an empty one stands for any.
_NAMES = {
    ("exp(r*log(x))", ""): "Bernoulli's inequality",
    ("exp(x)", "1 + x + x^2/2"): "Taylor's bound",
    ("exp(x)", "1 + x + x^2"): UNNAMED,
    ("exp(x)", "1 + x"): "the tangent bound",
    ("log(x)", "x - 1"): "the tangent bound",
    ("sin(x)", "2*x/pi"): "Jordan's inequality",
    ("sin(x)", "x - x^3"): "Taylor's bound",
    ("cos(x)", "1 - x^2/2"): "Taylor's bound",
    ("erfc(x)", "exp(-x^2)/"): "Mills's inequality",
    ("erfc(x)", "exp(-x^2)"): "the Gaussian tail bound",
    ("erfc(x)", "2*x"): "Gordon's inequality",
    ("loggamma(x)", ""): "Stirling's bound",
    ("", ""): UNNAMED,
}
# By their conclusions, the lemmas whose proofs are set out.
GENERAL_NAMES = {"z <= w*u + (1 - w)*v": "the weighted inequality of arithmetic and geometric means"}
_SMALL = 30  # parts of a statement that may be a standard bound


class ClassicalForm(NamedTuple):
    name: str
    conclusion: Expr
    values: list[tuple[Expr, Expr]]


def _name(standard: Standard) -> str:
    pattern, bound = to_text(standard.pattern), to_text(standard.bound)
    return next(name for (a, b), name in _NAMES.items() if pattern.startswith(a) and bound.startswith(b))


@cache
def _by_conclusion() -> dict[Expr, str]:
    return {each.conclusion: _name(each) for each in standards()}


def classical_form(link: Expr) -> ClassicalForm | None:
    """The standard bound of which the statement is an instance."""
    if link.op not in ("lt0", "le0") or link.size > _SMALL:
        return None
    for use in (use for term in subterms(link) for use in uses(term)):
        if use.bound is not ZERO and not linear_parts(link.args[0] - use.standard.side * (use.term - use.bound)):
            values = [(x, value) for x, value in use.values.items() if x is not value]
            return ClassicalForm(_name(use.standard), use.standard.conclusion, values)
    return None


def name_of(conclusion: Expr) -> str:
    """Empty unless it is a standard bound."""
    return _by_conclusion().get(conclusion, "")


def _is_size(term: Term) -> bool:
    return term.op == "frobenius" or (term.op == "norm" and term.args[1] is TWO)


def _factors(term: Term) -> Counter[Term]:
    if term.op == "pow" and term.args[1] is TWO:
        return _factors(term.args[0]) + _factors(term.args[0])
    return sum(map(_factors, term.args), Counter()) if term.op == "mul" else Counter([term])


def inequality_in(claim: Term) -> str:
    """The name of a claim about vectors, or empty."""
    while claim.op == "forall":
        claim = claim.args[1].args[0]
    if claim.op != "<=":
        return ""
    left, right = claim.args
    inner = left.args[0] if left.op in ("abs", "neg") else left
    if inner.op == "dot" and right.op == "mul" and all(map(_is_size, right.args)):
        return "the Cauchy-Schwarz inequality" * (Counter(inner.args) == Counter(size.args[0] for size in right.args))
    if _is_size(left) and right.op == "add" and all(map(_is_size, right.args)) and left.args[0].op == "add":
        return "the triangle inequality" * (Counter(left.args[0].args) == Counter(size.args[0] for size in right.args))
    if left.op == "pow" and left.args[1] is TWO and right.op == "mul" and len(right.args) == 2:
        mixed, totals = left.args[0], (left.args[0], *right.args)
        if all(
            each.op in ("E", "sum", "integral") and (each.op, each.args[1:]) == (mixed.op, mixed.args[1:])
            for each in totals
        ):
            body, first, second = (
                _factors(each.args[0] if each.op == "E" else each.args[0].args[0]) for each in totals
            )
            return "the Cauchy-Schwarz inequality" * (body + body == first + second)
    return ""
