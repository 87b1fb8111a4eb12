"""A term in lowest terms. The normal form cancels nothing, so a value that search works out is apt to be clumsy."""

from functools import reduce

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.trusted.written.binding import rebuilt
from lemmacheck.verify.trusted.written.operations import make, times, total
from lemmacheck.verify.trusted.written.tree import Term, number, subterms

Ratio = tuple[fmpq_mpoly, fmpq_mpoly]


def _is_rational(term: Term) -> bool:
    is_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].value.q == 1 and term.args[1].value >= 0
    return is_power or term.op in ("add", "neg", "mul", "div", "num")


def _lowest(above: fmpq_mpoly, below: fmpq_mpoly) -> Ratio:
    common = above.gcd(below) * below.leading_coefficient()
    return above / common, below / common


def _combined(term: Term, args: list[Ratio]) -> Ratio:
    (above, below), op = args[0], term.op
    if op == "add":
        return reduce(lambda a, b: _lowest(a[0] * b[1] + b[0] * a[1], a[1] * b[1]), args)
    if op == "pow":
        return above ** int(term.args[1].value.p), below ** int(term.args[1].value.p)
    factors = [args[0], args[1][::-1]] if op == "div" else args
    return (-above, below) if op == "neg" else reduce(lambda a, b: _lowest(a[0] * b[0], a[1] * b[1]), factors)


def cancelled(term: Term) -> Term:
    """Equal to a real term wherever that is defined."""
    parts = list(subterms(term, into=lambda part: part.args if _is_rational(part) else ()))
    atoms = [part for part in parts if not _is_rational(part)]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms) + 1))
    ratios = {atom: (x, ring.constant(1)) for atom, x in zip(atoms, ring.gens(), strict=False)}
    try:
        for part in filter(_is_rational, parts):
            args = [ratios[arg] for arg in part.args]
            ratios[part] = _combined(part, args) if args else (ring.constant(part.value), ring.constant(1))
    except (IndexError, ZeroDivisionError):
        return term
    tidy = [rebuilt(x, [*map(cancelled, x.args)]) if x.op in ("exp", "log", "sqrt", "min") else x for x in atoms]

    def written(polynomial: fmpq_mpoly) -> Term:
        return total(
            times(c, *(x if k == 1 else make("pow", x, number(k)) for x, k in zip(tidy, powers, strict=False) if k))
            for powers, c in polynomial.terms()
        )

    return over(*map(written, ratios[term]))
