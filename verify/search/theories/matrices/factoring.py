"""Bounds on a norm that come from writing its matrix or vector as a product, in the way that the bound suggests."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, permutations, product

from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.matrices.equations import by_algebra
from lemmacheck.verify.search.theories.matrices.norms import add_product_bounds, add_total, by_sizes, sized_values
from lemmacheck.verify.search.theories.matrices.rewriting import Shortener, add_relations
from lemmacheck.verify.search.theories.matrices.words import (
    closed,
    has_matrices,
    is_matrix,
    length,
    letters_of,
    parts_of,
)
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of, summands
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.gram import is_length
from lemmacheck.verify.search.theories.vectors.lengths import from_lengths
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, TWO, SortError, Term, subterms, variable

_MOST_FACTORS, _MOST_TRIALS = 4, 200


def _size(side: Term) -> Term | None:
    """The norm that a side of a comparison is, or is the square of."""
    size = side.args[0] if side.op == "pow" and side.args[1] is TWO else side
    return size if size.op == "opnorm" or is_length(size) else None


def bounds_a_size(sequent: Sequent) -> bool:
    return sequent.goal.op == "<=" and _size(sequent.goal.args[0]) is not None and has_matrices(sequent.goal)


def has_long_image(sequent: Sequent) -> bool:
    """Whether the vector whose norm it bounds has many parts or a power, which are best left unopened."""
    size = _size(sequent.goal.args[0]) if bounds_a_size(sequent) else None
    if size is None or size.op != "norm":
        return False
    return len(parts_of(sequent, size.args[0])) > 2 or any(x.op == "pow" and x.args[1].free for x in closed(size))


def _products(sequent: Sequent, summand: Term, like: Term) -> list[Term]:
    """Of the matrices and vectors whose norms are its factors, in each order, with each sign, perhaps transposed."""
    powers = (
        (x.args[0], int(x.args[1].value)) if x.op == "pow" and x.args[1] is TWO else (x, 1) for x in letters_of(summand)
    )
    factors = [size.args[0] for size, count in powers if _size(size) for _ in range(count)]
    weights = [
        x for x in letters_of(summand) if x.free and x.free <= like.free and not any(y.sort.sizes for y in x.free)
    ]
    found, has_transposes = [], any(part.op == "transpose" for part in closed(like))
    turns = [(x, make("transpose", x))[: 1 + (is_matrix(x) and has_transposes)] for x in factors]
    orders = (order for chosen in product(*turns) for order in permutations(chosen))
    for order in dict.fromkeys(orders) if 0 < len(factors) <= _MOST_FACTORS else ():
        with suppress(SortError):
            word = times(*weights, *order)
            found += [word, make("neg", word)] * (word.sort == like.sort)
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
            return script.finish(partial(by_sizes, prover))
    return None


def _matrix_for(sequent: Sequent, image: Term, x: Term) -> Term | None:
    """An M with M*x == image. Both may be written out, as x - z - eta*H*(x - z) is."""
    parts = [(weight, letters_of(word)) for weight, word in parts_of(sequent, image)]
    for scale, last in parts_of(sequent, x)[:1] if x.sort.kind == "vector" else ():
        unit = make("identity", *x.sort.sizes)
        own = [times(weight, *(letters[:-1] or [unit])) for weight, letters in parts if letters[-1] is last]
        if own and scale.op == "num" and len({term.sort for term in own}) == 1:
            matrix = times(1 / scale.value, total(own))
            return matrix if sequent.normal(times(matrix, x)) is sequent.normal(image) else None
    return None


def by_the_operator_norm(prover: Prover, sequent: Sequent) -> Proved | None:
    """norm(M*x) <= c*norm(x), from opnorm(M) <= c."""
    script, (left, right) = Script(prover, sequent), sequent.goal.args
    size = _size(left) or left
    ends = (letters_of(word)[-1] for _, word in parts_of(sequent, size.args[0])) if size.op == "norm" else ()
    for x in dict.fromkeys([*sized_values(right), *ends]) if size.op == "norm" else ():
        if (matrix := _matrix_for(sequent, size.args[0], x)) is None:
            continue
        factor = rewritten(right, {length(x): ONE})
        factor = rewritten(sequent.normal(factor), {length(x): ONE, make("dot", x, x): ONE})
        norm = make("opnorm", matrix)
        if not factor.free.isdisjoint(x.free - matrix.free) or not script.apply("operator-norm", A=matrix, x=x):
            return None
        facts = [script.sequent.facts[-1], compare(norm if left is size else rebuilt(left, [norm, TWO]), "<=", factor)]
        if not script.have(facts[1], prover.fully):
            return None
        return script.finish(partial(from_lengths, prover, facts=facts)) or script.finish(partial(by_facts, prover))
    return None


def _size_of_a_total(sequent: Sequent) -> Term | None:
    """The operator norm of a sum of matrices, or the length of its image, on the smaller side of the goal."""
    is_bound = sequent.goal.op in ("<", "<=") and any(x.op == "sum" and is_matrix(x) for x in closed(sequent.goal))
    sizes = (x for x in atoms_of(sequent.normal(sequent.goal.args[0])) if _size(x)) if is_bound else ()
    return next((x for x in sizes if any(y.op == "sum" and is_matrix(y) for y in letters_of(x.args[0]))), None)


def bounds_a_total(sequent: Sequent) -> bool:
    return _size_of_a_total(sequent) is not None


def by_terms(prover: Prover, sequent: Sequent) -> Proved | None:
    """Through the sum of the bounds on the terms, as for a Neumann series or a sample covariance."""
    script, size = Script(prover, sequent), _size_of_a_total(sequent) or ONE
    value = size.args[0]
    for matrix in (x.args[0] for x in subterms(value) if x.op == "pow" and is_matrix(x) and not x.args[0].loose):
        script.apply("operator-norm-range", A=matrix)
    before = script.sequent
    if size.op == "opnorm" and script.apply("operator-norm-attained", A=value):
        value = times(value, variable(*script.witnesses))
    if not add_total(script, value):
        return None
    stronger = rewritten(sequent.normal(sequent.goal), {size: script.sequent.facts[-1].args[1]})
    idle = Without(script.sequent.facts[len(before.facts) :])

    def by_numbers(rest: Sequent) -> Proved | None:
        return prover.by(rest, idle, prover.fully)

    is_shown = holds_in_examples(prover, sequent, stronger) and script.have(stronger, by_numbers)
    return script.finish(prover.scalar) if is_shown else None
