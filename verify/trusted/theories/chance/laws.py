"""Means of explicit functions of terms that have named laws, and the values that such terms take."""

from collections.abc import Callable, Mapping
from functools import partial

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.terms.applications import needing
from lemmacheck.verify.trusted.terms.calculus import derivative
from lemmacheck.verify.trusted.terms.functions import exp, log
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, by_name, node, number, substitute, variable
from lemmacheck.verify.trusted.theories.definedness import sufficient, total
from lemmacheck.verify.trusted.theories.instances.laws import LawOfCoin, average
from lemmacheck.verify.trusted.theories.scalars import Atoms
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.chance import Law, averaged, closed_chance, closed_mean
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, compare, make
from lemmacheck.verify.trusted.written.tree import REAL, Term

# E[exp(u*X)], with the terms that are positive where it exists.
_GENERATING: dict[str, Callable[..., tuple[Expr, list[Expr]]]] = {
    "poisson": lambda u, mu: (exp(mu * (exp(u) - 1)), []),
    "binomial": lambda u, n, p: ((1 - p + p * exp(u)) ** n, []),
    "exponential": lambda u, rate: (rate / (rate - u), [rate - u]),
    "laplace": lambda u, mu, b: (exp(mu * u) / (1 - b**2 * u**2), [1 - b**2 * u**2]),
    "chi2": lambda u, k: ((1 - 2 * u) ** (-k / 2), [1 - 2 * u]),
}
# P[X <= x]
_BELOW: dict[str, Callable[..., Expr]] = {
    "exponential": lambda rate, x: 1 - exp(-rate * node("max", x, ZERO)),
    "laplace": lambda mu, b, x: (1 + exp(node("min", x - mu, ZERO) / b) - exp(-node("max", x - mu, ZERO) / b)) / 2,
}
_HIGHEST_MOMENT = 8


def _moment(law: LawOfCoin, k: int, rate: Expr) -> Expr:
    """E[X^k*exp(rate*X)] is a derivative of the generating function."""
    require(k <= _HIGHEST_MOMENT, "the moment is too high")
    value, margins = _GENERATING[law.name](u := variable("u"), *law.parameters)
    for _ in range(k):
        value = derivative(value, u)
    return substitute(needing(value, map(log, margins)), {u: rate})


def _mean(body: Expr, event: Expr | None, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    """Where it is defined, the mean exists and has this value. `event` is that of which the body is the indicator."""
    x, *others = by_name(set(laws))
    law, closed = laws[x], None
    if not others and law.name in ("bernoulli", "rademacher"):
        closed = averaged("E", body, {x: Law(*law)})
    elif not others and law.name == "normal" and (v := law.parameters[1]).op == "pow" and v.args[1] is number(2):
        deviation = Law(law.name, (law.parameters[0], v.args[0]))
        closed = averaged("E", body, {x: deviation}) if event is None else averaged("P", event, {x: deviation})
    elif not others and event is not None and law.name in _BELOW:
        closed = closed_chance(event, x, partial(_BELOW[law.name], *law.parameters))
    elif not others and event is not None and law.name in ("normal", "uniform"):
        closed = law.mean("P", event, x)
    elif not others and law.name in _GENERATING:
        closed = closed_mean(body, x, partial(_moment, law))
    return average(body, laws) if closed is None else closed


def _read(sequent: Sequent, law: Term, atoms: Atoms) -> tuple[Expr, LawOfCoin]:
    require(law.op == "law" and sequent.has(law), "not a fact about a law")
    subject, *parameters = map(sequent.normal, law.args)
    is_name = subject.op in ("var", "apply") and subject.random
    require(is_name and not any(x.random for x in parameters), "not a law of a random name")
    return atoms.formula(subject), LawOfCoin(law.value, tuple(map(atoms.formula, parameters)))


class UnderLaws(Inference, frozen=True):
    """A mean exists, and has the value that the laws of all its random terms give it."""

    body: Term
    laws: tuple[Term, ...]

    def value(self, sequent: Sequent) -> Term:
        atoms, body = Atoms(), sequent.normal(self.body)
        laws = dict(_read(sequent, law, atoms) for law in self.laws)
        event = atoms.formula(*body.args) if body.op == "indicator" else None
        formula = atoms.formula(body)
        require(body.sort == REAL and sum(x.random for x in atoms.variables) == len(laws), "a term has no law")
        return atoms.written(_mean(formula, event, laws))

    def premises(self, sequent: Sequent) -> list[Sequent]:
        value, mean = self.value(sequent), make("E", self.body)
        apart = make("independent", *(law.args[0] for law in self.laws)) if self.laws[1:] else TRUE
        needed = all_of(apart, sufficient(make("real", value), frozenset(sequent.facts)))
        return [sequent.showing(needed), sequent.adding(make("finite", mean), compare(mean, "==", total(value)))]

    def trusted(self) -> list[str]:
        return [f"the moments, tails and generating function of the law {law.value}" for law in self.laws]


class Support(Inference, frozen=True):
    """Where a term with a named law lies."""

    law: Term

    def premises(self, sequent: Sequent) -> list[Sequent]:
        x, law = _read(sequent, self.law, atoms := Atoms())
        if law.name == "binomial":
            where = logic.all_of(logic.is_integer(x), logic.at_most(0, x), logic.at_most(x, law.parameters[0]))
        elif outcomes := law.finite_outcomes():
            where = logic.any_of(*(logic.equal(x, value) for value, _ in outcomes))
        else:
            where = law.support(x)
        return [sequent.adding(atoms.written(where))]
