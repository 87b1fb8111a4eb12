"""Means of explicit functions of terms that have named laws, and the values that such terms take."""

from collections.abc import Mapping

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms import logic
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.definedness import sufficient, total
from lemmacheck.verify.trusted.theories.instances.laws import LawOfCoin, average, chance
from lemmacheck.verify.trusted.theories.scalars import Atoms
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.chance import Law, averaged
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, compare, make
from lemmacheck.verify.trusted.written.tree import REAL, Term


def _mean(body: Expr, event: Expr | None, laws: Mapping[Expr, LawOfCoin]) -> Expr:
    """Where it is defined, the mean exists and has this value. `event` is that of which the body is the indicator."""
    (x, law), *others = laws.items()
    if not others and law.name in ("bernoulli", "rademacher"):
        return averaged("E", body, {x: Law(*law)})
    return average(body, laws) if event is None or others else chance(event, laws)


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
