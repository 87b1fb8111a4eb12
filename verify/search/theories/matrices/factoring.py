"""Bounds on a norm that come from writing its matrix or vector as a product, in the way that the bound suggests."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, permutations, product

from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.matrices.equations import by_algebra
from lemmacheck.verify.search.theories.matrices.norms import add_product_bounds
from lemmacheck.verify.search.theories.matrices.rewriting import Shortener, add_relations
from lemmacheck.verify.search.theories.matrices.words import has_matrices, length, letters_of, parts_of
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import add_length
from lemmacheck.verify.search.theories.vectors.gram import is_length
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, TWO, SortError, Term

_MOST_FACTORS, _MOST_TRIALS = 4, 200


def _size(side: Term) -> Term | None:
    """The norm that a side of a comparison is, or is the square of."""
    size = side.args[0] if side.op == "pow" and side.args[1] is TWO else side
    return size if size.op == "opnorm" or is_length(size) else None


def bounds_a_size(sequent: Sequent) -> bool:
    return sequent.goal.op == "<=" and _size(sequent.goal.args[0]) is not None and has_matrices(sequent.goal)


def _products(sequent: Sequent, summand: Term, like: Term) -> list[Term]:
    """Of the matrices and vectors whose norms are its factors, in each order and with each sign."""
    powers = (
        (x.args[0], int(x.args[1].value)) if x.op == "pow" and x.args[1] is TWO else (x, 1) for x in letters_of(summand)
    )
    factors = [size.args[0] for size, count in powers if _size(size) for _ in range(count)]
    found = []
    for order in dict.fromkeys(permutations(factors)) if 0 < len(factors) <= _MOST_FACTORS else ():
        with suppress(SortError):
            found += [times(*order), make("neg", times(*order))] * (times(*order).sort == like.sort)
    return found


def _decompositions(sequent: Sequent, value: Term, bound: Term) -> Iterator[Term]:
    shortener = Shortener(sequent)
    choices = [_products(sequent, part, value) for part in summands(sequent.normal(bound))]
    for parts in islice(product(*choices), _MOST_TRIALS) if choices else ():
        if shortener.shortened(minus(value, total(parts))).op == "zero":
            yield total(parts)


def by_decomposition(prover: Prover, sequent: Sequent) -> Proved | None:
    """As A*B - C*D is (A - C)*B + C*(B - D), if the bound has the norms of those four."""
    script, (size, bound) = Script(prover, sequent), sequent.goal.args
    add_relations(script, sequent.goal)
    for spelling in islice(_decompositions(script.sequent, size.args[0], bound), 1) if _size(size) is size else ():
        if script.have(compare(size.args[0], "==", spelling), partial(by_algebra, prover)):
            script.replace({size.args[0]: spelling}, sequent.goal)
            add_product_bounds(script, script.sequent.goal.args[0].args[0])
            return script.finish(partial(by_facts, prover))
    return None


def by_the_operator_norm(prover: Prover, sequent: Sequent) -> Proved | None:
    """norm(M*x) <= c*norm(x), from opnorm(M) <= c. The vector may be written out, as x - eta*H*x is."""
    script, (left, right) = Script(prover, sequent), sequent.goal.args
    size = _size(left) or left
    parts = [(weight, letters_of(word)) for weight, word in parts_of(sequent, size.args[0])]
    if size.op != "norm" or len(vectors := {letters[-1] for _, letters in parts}) != 1:
        return None
    (x,) = vectors
    matrix = total(times(weight, *(letters[:-1] or [make("identity", *x.sort.sizes)])) for weight, letters in parts)
    factor = rewritten(sequent.normal(right), {length(x): ONE, make("dot", x, x): ONE})
    norm = make("opnorm", matrix)
    if not factor.free.isdisjoint(x.free - matrix.free) or not script.apply("operator-norm", A=matrix, x=x):
        return None
    if not script.have(compare(norm if left is size else rebuilt(left, [norm, TWO]), "<=", factor), prover.fully):
        return None
    if left is not size and not (add_length(script, x) and add_length(script, size.args[0])):
        return None
    return script.finish(partial(by_facts, prover))
