"""This subject's rows of the schedule."""

from lemmacheck.verify.search.theories.functionals.lifting import not_nested
from lemmacheck.verify.search.theories.prover import Enricher, Method, Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors import classics, contractions
from lemmacheck.verify.search.theories.vectors.gram import is_length, is_product
from lemmacheck.verify.search.theories.vectors.inequalities import ComparisonProver
from lemmacheck.verify.search.theories.vectors.lengths import measured_in
from lemmacheck.verify.search.theories.vectors.offers import add_positive_square, plain_offers
from lemmacheck.verify.search.theories.vectors.weighing import COMPARISONS
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import minus
from lemmacheck.verify.trusted.written.tree import Term


def _has_products(sequent: Sequent, term: Term) -> bool:
    return any(is_product(atom) or is_length(atom) for atom in atoms_of(sequent.normal(term)))


def is_about_vectors(sequent: Sequent) -> bool:
    """Whether the goal has an inner product, or an atom that some fact ties to one."""
    goal = sequent.goal
    if goal.op not in COMPARISONS or goal.args[0].sort.kind == "vector" or _has_products(sequent, goal):
        return goal.op in COMPARISONS
    atoms = {atom for atom in atoms_of(sequent.normal(goal)) if atom.op in ("var", "apply")}
    tied = (x for x in sequent.facts if x.op in COMPARISONS and not atoms.isdisjoint(atoms_of(sequent.normal(x))))
    return not goal.args[0].sort.sizes and any(_has_products(sequent, fact) for fact in tied)


def by_inner_products(prover: Prover, sequent: Sequent) -> Proved | None:
    return ComparisonProver(prover, plain_offers).prove(sequent)


def _add_unequal(script: Script, atom: Term) -> None:
    for fact in script.sequent.facts:
        if fact.op == "!=" and fact.args[0].sort.sizes:
            if atom in atoms_of(script.sequent.normal(classics.squared_length(minus(*fact.args)))):
                add_positive_square(script, fact)


def _squares(prover: Prover, sequent: Sequent, product: Term) -> tuple[Proved, Sequent]:
    """Each squared norm of the goal that has this inner product is not negative."""
    script = Script(prover, sequent)
    vectors = [length.args[0] for length in measured_in(sequent, sequent.goal, product)]
    for x in vectors:
        if product in atoms_of(sequent.normal(classics.squared_length(x))):
            classics.add_square(script, x)
    _add_unequal(script, product)
    return script.progress


def _root(prover: Prover, sequent: Sequent, length: Term) -> tuple[Proved, Sequent] | None:
    """Only where its square is spoken of, since the root would slow the scalar prover down for nothing."""
    if not is_length(length):
        return None
    script, products = Script(prover, sequent), atoms_of(sequent.normal(classics.squared_length(length.args[0])))
    for product in products[:1]:
        _add_unequal(script, product)
    spoken = {atom for term in (sequent.goal, *script.sequent.facts) for atom in atoms_of(sequent.normal(term))}
    if spoken.issuperset(products):
        classics.add_length(script, length.args[0])
        classics.add_square(script, length.args[0])
    return script.progress


FIRST = [Method(not_nested(contractions.by_contraction), contractions.has_linear_rate, 0)]
METHODS = [Method(by_inner_products, is_about_vectors, 0)]
ENRICHERS: dict[str, list[Enricher]] = {"dot": [_squares], "trace": [_squares], "norm": [_root], "frobenius": [_root]}
