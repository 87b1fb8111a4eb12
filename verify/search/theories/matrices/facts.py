"""What is plainly true of one determinant, norm, trace, quadratic form or entry."""

from collections.abc import Callable
from functools import partial

from lemmacheck.verify.search.theories.matrices.equations import add_determinant_lemma
from lemmacheck.verify.search.theories.matrices.words import (
    closed,
    is_matrix,
    is_square,
    length,
    letters_of,
    parts_of,
)
from lemmacheck.verify.search.theories.prover import Enricher, Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import add_length
from lemmacheck.verify.search.theories.vectors.lengths import from_lengths
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Term, subterms


def _factors_of_a_determinant(script: Script, weight: Term, word: Term) -> None:
    letters = letters_of(word)
    if weight is not ONE or not letters or word.op == "transpose":
        script.apply("determinant-of-a-multiple", A=word.args[0] if word.op == "transpose" else word, c=weight)
    for k, letter in enumerate(letters) if all(map(is_square, letters)) else ():
        if letters[k + 1 :]:
            script.apply("determinant-of-a-product", A=letter, B=times(*letters[k + 1 :]))
        if letter.op == "transpose":
            script.apply("determinant-of-a-multiple", A=letter.args[0], c=ONE)
        elif letter.op == "inverse":
            script.apply("inverse", A=letter.args[0])


def _is_regularised(sequent: Sequent, matrix: Term) -> bool:
    """Whether it is a multiple of the identity plus a sum of outer products, as in ridge regression."""
    words = [word for _, word in parts_of(sequent, matrix)]
    is_total = any(word.op == "sum" and word.args[0].args[0].op == "outer" for word in words)
    return is_total and any(word.op == "identity" for word in words) and sequent.has(make("symmetric", matrix))


def _determinant(script: Script, atom: Term) -> None:
    (matrix,), sequent = atom.args, script.sequent
    parts = parts_of(sequent, matrix)
    if len(parts) == 1:
        _factors_of_a_determinant(script, *parts[0])
    if sequent.has(make("orthogonal", matrix)):
        script.apply("orthogonal", A=matrix)
    elif sequent.has(make("pd", matrix)) or (_is_regularised(sequent, matrix) and script.have(make("pd", matrix))):
        script.apply("definite", A=matrix)
    elif sequent.has(make("psd", matrix)):
        script.apply("definite-by-determinant", A=matrix)
    if add_determinant_lemma(script, matrix):
        return
    others = (part.args[0] for part in closed(sequent.normal(sequent.goal)) if part.op == "det" and part is not atom)
    for other in others:
        if other.sort == matrix.sort and sequent.has(make("psd", minus(other, matrix))):
            script.apply("determinant-grows", A=matrix, B=other)
    rest = parts_of(sequent, minus(matrix, make("identity", matrix.sort.sizes[0])))
    if len(parts) == 2 and len(rest) == 1 and rest[0][1].op == "mul":
        weight, (first, *more) = rest[0][0], rest[0][1].args
        script.apply("sylvester", A=times(weight, first), B=times(*more))


def _add_rank_one(script: Script, matrix: Term) -> None:
    """outer(x, y) stretches y by norm(x)*norm(y), which is its Frobenius norm too."""
    x, y = matrix.args

    def by_stretching(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        bounds = [compare(0, "<=", norm), compare(norm, "<=", make("frobenius", matrix))]
        bounds.append(compare(length(times(matrix, y)), "<=", times(norm, length(y))))
        is_known = inner.apply("operator-norm", A=matrix, x=y)
        return inner.finish(partial(from_lengths, script.prover, facts=bounds)) if is_known else None

    script.have(compare(norm := make("opnorm", matrix), "==", times(length(x), length(y))), by_stretching)
    for each in (x, y):
        add_length(script, each)


def _operator_norm(script: Script, atom: Term) -> None:
    (matrix,) = atom.args
    script.apply("operator-norm-range", A=matrix)
    if matrix.op == "outer":
        _add_rank_one(script, matrix)
    if make("frobenius", matrix) in closed(script.sequent.normal(script.sequent.goal)):
        left, right = (make("identity", size) for size in matrix.sort.sizes)
        script.apply("norms-of-a-product", A=matrix, B=right)
        script.apply("norms-of-a-product", A=left, B=matrix)
        for identity in (left, right):
            add_length(script, identity)


def _extreme_eigenvalue(script: Script, atom: Term) -> None:
    script.apply("eigenvalue-range", A=atom.args[0])


def _with_a_total(script: Script, atom: Term) -> None:
    """A trace or a form in which a sum or a mean of matrices stands, as a sum or a mean of numbers."""
    letters = letters_of(atom.args[-1])
    if atom.op == "dot":
        letters = (*letters[:-1], make("outer", letters[-1], atom.args[0]))
    for k, letter in enumerate(letters):
        if letter.op in ("sum", "E") and is_matrix(letter) and letters[1:]:
            rest, (f, *ends) = times(*letters[k + 1 :], *letters[:k]), letter.args
            if letter.op == "sum" and all(end.sort == REAL for end in ends):
                script.apply("form-of-a-total/sum", M=rest, f=f, a=ends[0], b=ends[1])
                add_semidefinite_total(script, letter)
            elif letter.op == "E" and not rest.random:
                script.apply("form-of-a-total/mean", M=rest, f=f)


def add_semidefinite_total(script: Script, total: Term) -> bool:
    if not is_square(total) or total.op not in ("sum", "E") or any(end.sort != REAL for end in total.args[1:]):
        return False
    if script.sequent.has(make("psd", total)):
        return True
    words = [part.op for part in subterms(total.args[0]) if is_matrix(part)]
    stated = (part for fact in script.sequent.facts if fact.op == "forall" or fact.random for part in subterms(fact))
    if not {"outer", "mul"} & {*words} and not any(part.op in ("psd", "pd") for part in stated):
        return False
    ends = dict(zip("ab", total.args[1:], strict=False))
    return script.apply(f"semidefinite-total/{'sum' if ends else 'mean'}", f=total.args[0], **ends)


def _has_entries(sequent: Sequent) -> bool:
    return any(part.op == "index" and len(part.args) == 3 for part in subterms(sequent.goal))


def _entry(script: Script, atom: Term) -> None:
    word, *places = atom.args
    at, letters = dict(zip("ij", places, strict=False)), letters_of(word)
    if letters[1:] and not places[1:]:
        script.apply("entry-of-an-image", A=letters[0], x=times(*letters[1:]), **at)
    elif letters[1:]:
        script.apply("entry-of-a-product", A=letters[0], B=times(*letters[1:]), **at)
    elif word.op == "outer":
        script.apply("entry-of-an-outer-product", x=word.args[0], y=word.args[1], **at)
    elif places[1:] and (word.op == "transpose" or (is_square(word) and script.sequent.has(make("symmetric", word)))):
        script.apply("entry-of-a-transpose", A=make("transpose", word), i=places[1], j=places[0])


def _trace(script: Script, atom: Term) -> None:
    if _has_entries(script.sequent):
        script.apply("trace-by-entries", A=atom.args[0])


def _enriched(
    add: Callable[[Script, Term], None], prover: Prover, sequent: Sequent, atom: Term
) -> tuple[Proved, Sequent]:
    add(script := Script(prover, sequent), atom)
    return script.progress


_ADDERS: dict[str, list[Callable[[Script, Term], None]]] = {
    "det": [_determinant],
    "opnorm": [_operator_norm],
    "lambda_min": [_extreme_eigenvalue],
    "lambda_max": [_extreme_eigenvalue],
    "dot": [_with_a_total],
    "trace": [_with_a_total, _trace],
    "index": [_entry],
}
ENRICHERS: dict[str, list[Enricher]] = {
    op: [partial(_enriched, add) for add in adders] for op, adders in _ADDERS.items()
}
