"""Products, as sums of logarithms."""

from lemmacheck.verify.search.theories.functionals.functional import Functional, body_of, outermost
from lemmacheck.verify.search.theories.functionals.lifting import as_constants, is_pointwise
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import ranged, ranged_in
from lemmacheck.verify.search.theories.sums.ranges import replace_all
from lemmacheck.verify.trusted.theories.logic import Either
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make
from lemmacheck.verify.trusted.written.tree import REAL, Term


def _values(term: Term) -> dict[str, Term]:
    return dict(zip("fab", term.args, strict=True))


def _products(sequent: Sequent) -> list[Term]:
    return [x for x in ranged_in(sequent.goal) if x.op == "product" and x.sort == REAL]


def has_products(sequent: Sequent) -> bool:
    return sequent.goal.op in RELATIONS and bool(_products(sequent))


def has_fixed_products(sequent: Sequent) -> bool:
    """Whether they all run up to a dimension, as a determinant does. Induction is of no use there."""
    return has_products(sequent) and all(term.args[2].value in sequent.sizes for term in _products(sequent))


def sign_of_product(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    if not ranged_in(term) or term.sort != REAL:
        return None
    if is_pointwise(prover) and term not in outermost(sequent.normal(sequent.goal)):
        return None

    def as_an_exponential(rest: Sequent) -> Proved | None:
        inner = Script(prover, rest)
        return inner.finish(prover.scalar) if inner.apply("product-of-positives", **_values(term)) else None

    script = Script(prover, sequent)
    with as_constants(prover, sequent, term):
        is_shown = script.have(compare(term, ">", 0), as_an_exponential)
        if not (is_shown or script.apply("product-of-nonnegatives", **_values(term))):
            return None
        script.apply("product-of-fractions", **_values(term))
    return script.progress


def by_logarithms(prover: Prover, sequent: Sequent) -> Proved | None:
    script, changes = Script(prover, sequent), {}
    for term in _products(sequent):
        if script.apply("product-of-positives", **_values(term)):
            changes[term] = make("exp", ranged("sum", make("log", body_of(term)), *term.args[1:]))
        elif not sequent.has(is_zero := compare(term, "==", 0)) and not sequent.has(compare(term, "!=", 0)):
            if Samples(prover, sequent, Functional("sum", "sum", term.args[1:])).sign(body_of(term)) not in (">", ">="):
                return None

            def with_no_zero(case: Sequent, term: Term = term) -> Proved | None:
                inner = Script(prover, case)
                is_shown = inner.apply("no-factor-is-zero", **_values(term))
                return inner.finish(lambda rest: by_logarithms(prover, rest)) if is_shown else None

            return prover.by(sequent, Either(is_zero), prover.fully, with_no_zero)
        else:
            return None
    return script.finish() if replace_all(script, changes, sequent) else None
