"""What the facts say of generating functions, and the lemmas about the exponential that `instance_of` takes."""

from flint import fmpq

from lemmacheck.verify.search.theories.chance.parts import exp
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.trusted.written.operations import (
    TRUE,
    all_of,
    any_of,
    compare,
    conjuncts,
    make,
    minus,
    times,
    total,
)
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, Term, subterms


def logarithm(value: Term) -> Term:
    """Of a positive value, with products and powers opened."""
    if value.op == "mul" and not any(arg.op == "num" and arg.value < 0 for arg in value.args):
        if all(arg.op in ("exp", "num", "pow") for arg in value.args):
            return total(map(logarithm, value.args))
    if value.op == "pow" and value.args[1].op != "num":
        return times(value.args[1], make("log", value.args[0]))
    return value.args[0] if value.op == "exp" else ZERO if value is ONE else make("log", value)


def _holds_one(term: Term) -> bool:
    """Whether it holds a generating function."""
    return any(part.op == "exp" and part.random for part in subterms(term))


def _stated_bound(condition: Term) -> tuple[Term, Term] | None:
    """W and b, where the condition says that E[exp(W)] <= exp(b)."""
    for left, right in (condition.args, condition.args[::-1])[: 1 + (condition.op == "==")]:
        inner = left.args[0] if left.op == "log" else left
        if inner.op == "E" and inner.args[0].op == "exp" and not _holds_one(right):
            return inner.args[0].args[0], right if left.op == "log" else logarithm(right)
    return None


def stated_bounds(condition: Term) -> list[tuple[Term, Term, Term]]:
    parts = (part for part in conjuncts(condition) if part.op in ("<", "<=", "==") and not part.random)
    return [(part, *found) for part in parts if (found := _stated_bound(part))]


def above_its_tangent(place: Term, u: Term) -> tuple[Term, Term]:
    return TRUE, compare(times(exp(place), total([1, minus(u, place)])), "<=", exp(u))


def merged_with_exponent(count: Term, u: Term) -> tuple[Term, Term]:
    return compare(0, "<", count), compare(times(count, exp(u)), "==", exp(total([make("log", count), u])))


def parabola(size: Term, u: Term) -> Term:
    return total([u, over(times(u, u), minus(2, times(fmpq(2, 3), size)))])


def bernstein(size: Term, u: Term) -> tuple[Term, Term]:
    below = compare(exp(u), "<=", total([1, parabola(size, u)]))
    return all_of(compare(0, "<=", size), compare(size, "<", 3)), any_of(compare(size, "<", u), below)


def as_exponential(n: Term, u: Term) -> tuple[Term, Term]:
    return TRUE, any_of(compare(u, "<=", 0), compare(make("pow", u, n), "==", exp(times(n, make("log", u)))))
