"""The named laws, and what each asks of its parameters. In the tree a law is law(X, parameters...), with its name."""

from collections.abc import Callable
from typing import NamedTuple

from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, Term


class NamedLaw(NamedTuple):
    parameters: tuple[str, ...]
    conditions: Callable[..., list[Term]]  # that there is such a law


def _positive(x: Term) -> Term:
    return chain(ZERO, "<", x)


def _probability(p: Term) -> Term:
    return make("chain", ZERO, p, ONE, value=("<=", "<="))


LAWS = {
    "normal": NamedLaw(("mu", "sigma^2"), lambda mu, variance: [_positive(variance), make("real", mu)]),
    "uniform": NamedLaw(("a", "b"), lambda a, b: [chain(a, "<", b), make("real", a)]),
    "bernoulli": NamedLaw(("p",), lambda p: [_probability(p), make("real", p)]),
    "rademacher": NamedLaw((), list),
    "poisson": NamedLaw(("mu",), lambda mu: [_positive(mu)]),
    "binomial": NamedLaw(("n", "p"), lambda n, p: [make("integer", n), chain(ZERO, "<=", n), _probability(p)]),
    "exponential": NamedLaw(("rate",), lambda rate: [_positive(rate)]),
    "laplace": NamedLaw(("mu", "b"), lambda mu, scale: [_positive(scale), make("real", mu)]),
    "chi2": NamedLaw(("k",), lambda k: [make("integer", k), chain(ONE, "<=", k)]),
}


def conditions_of(law: Term) -> list[Term]:
    """What a `law` term implies about its parameters, as written conditions."""
    return LAWS[law.value].conditions(*law.args[1:])
