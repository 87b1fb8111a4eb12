"""Which atoms are parameters, and which are values in which everything is linear."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.vectors.gram import is_length, is_product
from lemmacheck.verify.trusted.theories.definedness import is_pointwise
from lemmacheck.verify.trusted.theories.normal_form import Monomial, Normaliser
from lemmacheck.verify.trusted.written.operations import minus
from lemmacheck.verify.trusted.written.tree import Term

KINKED = ("abs", "max", "min", "relu")
OPAQUE, VALUE, PRODUCT = 2, 3, 4


@lru_cache(maxsize=16384)
def standing(atom: Term) -> int:
    """In a product, only the one atom of the highest standing can be a value."""
    if is_product(atom):
        return PRODUCT
    if atom.op in KINKED:
        return VALUE if any(standing(part) >= VALUE for part in atoms_of(atom)) else -1
    if is_length(atom) or is_pointwise(atom):
        return -1
    if atom.op == "apply":
        return VALUE if any(sort.kind != "integer" for sort in atom.value.inputs) else 1
    return 0 if atom.op == "var" else OPAQUE


def monomials_in(normaliser: Normaliser, relation: Term) -> list[Monomial]:
    return [monomial for monomial, _ in normaliser.form(minus(relation.args[1], relation.args[0]))]


def parameters_in(monomials: Iterable[Monomial], *, may_have_value: bool = True) -> Iterator[Term]:
    """The atoms in which these products are not linear."""
    for monomial in monomials:
        ranked = sorted(monomial, key=lambda item: -standing(item[0]))
        is_linear = may_have_value and ranked and ranked[0][1] == 1 and standing(ranked[0][0]) >= 0
        is_tied = len(ranked) > 1 and standing(ranked[0][0]) == standing(ranked[1][0])
        for atom, _ in ranked[bool(is_linear and not is_tied) :]:
            yield from (atom, *atoms_of(atom))
