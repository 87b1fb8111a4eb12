"""Products of matrices in normal form, taken apart and put together."""

from collections.abc import Iterator, Sequence

from flint import fmpq

from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import make, times
from lemmacheck.verify.trusted.written.tree import REAL, TWO, Term, subterms

Letters = tuple[Term, ...]  # the factors of a product, of which the last may be a vector


def is_matrix(term: Term) -> bool:
    return term.sort.kind == "matrix"


def is_square(term: Term) -> bool:
    return is_matrix(term) and term.sort.sizes[0] is term.sort.sizes[1]


def has_matrices(*terms: Term) -> bool:
    return any(map(is_matrix, subterms(*terms)))


def closed(*terms: Term) -> Iterator[Term]:
    return (part for part in subterms(*terms) if not part.loose)


def identity_like(matrix: Term) -> Term:
    return make("identity", matrix.sort.sizes[0])


def length(x: Term) -> Term:
    return make("norm", x, TWO)


def letters_of(word: Term) -> Letters:
    return () if word.op == "identity" else word.args if word.op == "mul" else (word,)


def turned(sequent: Sequent, letters: Sequence[Term]) -> Letters:
    """The factors of the transpose of a product of matrices."""
    return tuple(make("transpose", x) if x.loose else sequent.normal(make("transpose", x)) for x in reversed(letters))


def parts_of(sequent: Sequent, value: Term) -> list[tuple[Term, Term]]:
    """A vector or a matrix as a sum of different words, each after its coefficient."""
    normaliser, forms = sequent.normaliser, {}  # type: ignore[var-annotated]
    for (monomial, word), weight in normaliser.form(value).items():
        forms.setdefault(word, {})[monomial, ()] = weight
    spelled = (normaliser.term({((), word): fmpq(1)}, value.sort) for word in forms)
    return [(normaliser.term(form, REAL), word) for form, word in zip(forms.values(), spelled, strict=True)]


def vectors_in(sequent: Sequent, product: Term) -> list[Term]:
    """The vectors on either side of each gap in dot(x, A*B*y): y, B*y and A*B*y, and x with the transposes."""
    x, (*between, y) = product.args[0], letters_of(product.args[1])
    sides = (*between, y), (*turned(sequent, between), x)
    return [times(*side[k:]) for side in sides for k in reversed(range(len(side)))]
