"""Equations between matrices or vectors: shorten, compare coefficients, and multiply inverses away."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.matrices.rewriting import shorten_all, shortenings
from lemmacheck.verify.search.theories.matrices.words import closed, identity_like, letters_of, parts_of
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, Term

_MOST_MULTIPLICATIONS = 3


def _is_zero(value: Term) -> Term:
    return compare(value, "==", zero_of(value.sort))


def _by_coefficients(prover: Prover, sequent: Sequent) -> Proved | None:
    parts, script = parts_of(sequent, minus(*sequent.goal.args)), Script(prover, sequent)
    if any(weight.op == "num" for weight, _ in parts):
        return None
    if not all(script.have(_is_zero(weight), partial(by_facts, prover)) for weight, _ in parts):
        return None
    spelled = _is_zero(total((make("mul", *part) for part in parts), sequent.goal.args[0].sort))
    return script.finish(prover.known) if script.replace({weight: ZERO for weight, _ in parts}, spelled) else None


def _outer_inverses(sequent: Sequent, gap: Term) -> Iterator[tuple[Term, bool]]:
    """Each inverse at an end of one of its words, the largest first, with whether that is the left end."""
    ends = []
    for _, word in parts_of(sequent, gap):
        left, right = (letters_of(side) for side in (word.args if word.op == "outer" else (word, word)))
        ends += [(letter, True) for letter in left[:1]]
        ends += [(letter, False) for letter in (right[:1] if word.op == "outer" else right[-1:])]
    found = {end for end in ends if end[0].op == "inverse"}
    return iter(sorted(found, key=lambda end: (-end[0].size, not end[1], end[0].order)))


def _by_multiplying(prover: Prover, sequent: Sequent, inverse: Term, is_left: bool, more: int) -> Proved | None:
    """G is zero if M*G is, since G is inverse(M)*(M*G)."""

    def ordered(first: Term, second: Term) -> Term:
        return times(first, second) if is_left else times(second, first)

    script, gap, (matrix,) = Script(prover, sequent), minus(*sequent.goal.args), inverse.args
    product, unit = ordered(matrix, gap), ordered(inverse, matrix)
    if not script.have(_is_zero(product), partial(_by_algebra, prover, more=more)):
        return None
    rest = minus(identity_like(matrix), unit)
    spelled = _is_zero(total([ordered(rest, gap), ordered(inverse, product)]))
    is_done = script.replace({part: zero_of(part.sort) for part in (rest, product)}, spelled)
    return script.finish(prover.known) if is_done else None


def _by_algebra(prover: Prover, sequent: Sequent, more: int) -> Proved | None:
    script = Script(prover, sequent)
    shorten_all(script)
    if script.sequent.has(script.sequent.goal):
        return script.finish(prover.known)
    rest = script.sequent
    ways = [partial(_by_coefficients, prover)]
    for inverse, is_left in list(_outer_inverses(rest, minus(*rest.goal.args)))[: 2 * bool(more)]:
        ways.append(partial(_by_multiplying, prover, inverse=inverse, is_left=is_left, more=more - 1))
    return next(filter(None, map(script.finish, ways)), None)


def by_algebra(prover: Prover, sequent: Sequent) -> Proved | None:
    return _by_algebra(prover, sequent, _MOST_MULTIPLICATIONS)


def _rank_one_updates(sequent: Sequent, matrix: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Each way to write it as A + outer(x, y)."""
    for weight, word in parts_of(sequent, matrix):
        if word.op == "outer":
            x, y = times(weight, word.args[0]), word.args[1]
            yield sequent.normal(minus(matrix, make("outer", x, y))), x, y


def add_determinant_lemma(script: Script, matrix: Term) -> bool:
    updates = (each for each in _rank_one_updates(script.sequent, matrix) if each[0].op != "zero")
    return any(script.apply("determinant-lemma", A=rest, x=x, y=y) for rest, x, y in updates)


def with_updates_written_out(script: Script) -> bool:
    """Replaces the inverse of A + outer(x, y) in the goal by the formula of Sherman and Morrison, which it proves."""
    before, goal = script.proof, script.sequent.normal(script.sequent.goal)
    inverted = {x.args[0] for x in closed(goal) if x.op == "inverse"}
    if defined := {rule.word: rule.value for rule in shortenings(script.sequent) if rule.word in inverted}:
        script.rewrite(defined, is_normal=True)
    parts = dict.fromkeys(closed(script.sequent.normal(script.sequent.goal)))
    for inverse in [part for part in parts if part.op == "inverse"]:
        for rest, x, y in _rank_one_updates(script.sequent, *inverse.args):
            is_spoken = (old := make("inverse", rest)) in parts or make("det", rest) in parts
            if is_spoken and script.apply("determinant-lemma", A=rest, x=x, y=y):
                update = make("outer", times(old, x), times(make("transpose", old), y))
                value = minus(old, make("div", update, total([ONE, make("dot", y, times(old, x))])))
                if script.have(formula := compare(inverse, "==", value), partial(by_algebra, script.prover)):
                    script.rewrite({inverse: value}, is_normal=True)
                    script.add(Without((formula,)))
    return script.proof is not before


def by_products(prover: Prover, sequent: Sequent) -> Proved | None:
    """That a matrix is symmetric or orthogonal, as an equation."""
    script, (matrix,) = Script(prover, sequent), sequent.goal.args
    row = "orthogonal-by-product" if sequent.goal.op == "orthogonal" else "symmetric"
    return script.finish(prover.known) if script.apply(row, prover.fully, A=matrix) else None


def hidden_symmetry(sequent: Sequent) -> tuple[Term, Term] | None:
    """A matrix that is known to be symmetric, and the one term of it that the normal form does not know to be so."""
    for fact in sequent.facts:
        if fact.op in ("symmetric", "psd", "pd") and fact.args[0].op != "var":
            parts = parts_of(sequent, minus(fact.args[0], make("transpose", fact.args[0])))
            words = [word for weight, word in parts if weight.op == "num" and word.op in ("var", "apply")]
            if len(parts) == 2 and words:
                return fact.args[0], words[0]
    return None


def by_symmetry(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    while found := hidden_symmetry(script.sequent):
        if not (
            script.apply("transposed", prover.known, A=found[0]) and script.apply("symmetric", prover.known, A=found[1])
        ):
            return None
    return script.finish()
