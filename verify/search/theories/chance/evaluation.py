"""Replaces means by simpler ones: by their values under laws or by the givens, by products of means, and by the means
of conditional ones. It goes under finite sums too."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.chance import laws, rewrites
from lemmacheck.verify.search.theories.chance.conditioning import (
    simpler_conditional,
)
from lemmacheck.verify.search.theories.chance.events import counted
from lemmacheck.verify.search.theories.chance.independence import (
    factorised,
    independences,
    may_be_independent,
)
from lemmacheck.verify.search.theories.chance.parts import (
    MEAN_OPS,
    closed_means,
    combination,
    random_names,
)
from lemmacheck.verify.search.theories.chance.rewrites import given_value, has_means
from lemmacheck.verify.search.theories.chance.stepping import for_each, specialise_for
from lemmacheck.verify.search.theories.functionals.functional import POINT, functional_of, outermost
from lemmacheck.verify.search.theories.functionals.lifting import add_mass
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.definedness import range_of
from lemmacheck.verify.trusted.theories.logic import AlreadyKnown, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import at, bind, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, Term, subterms, variable

_MOST_ROUNDS = 8


def _may_be_worked_out(term: Term) -> bool:
    if term.op not in ("sum", "product") or any(end.sort != REAL or end.random for end in term.args[1:]):
        return False
    body = term.args[0].args[0]
    return has_means(term) or (body is ONE if term.op == "sum" else body.sort == REAL and not body.loose)


def _is_long_product(term: Term) -> bool:
    return term.op == "product" or (term.op == "pow" and term.args[1].op != "num")


class Evaluation:
    """Each equation that it finds becomes a fact of the script."""

    def __init__(self, script: Script, *, is_exact: bool = False) -> None:
        self.script, self.is_exact = script, is_exact
        self._values: dict[Term, Term | None] = {}

    def _step(self, normal: Term) -> dict[Term, Term]:
        wanted = [
            part for part in subterms(normal) if not part.loose and (part.op in MEAN_OPS or _may_be_worked_out(part))
        ]
        if new := [part for part in wanted if part not in self._values]:
            specialise_for(self.script, *new)
        for part in new:
            self._values[part] = self._simpler(part)
        return {part: value for part in wanted if (value := self._values[part]) is not None}

    def of(self, term: Term) -> Term:
        term = self.script.sequent.normal(term)
        for _ in range(_MOST_ROUNDS):
            if not (equations := self._step(term)):
                break
            term = self.script.sequent.normal(rewritten(term, equations))
        return term

    def restate(self, script: Script, fact: Term | None = None) -> None:
        """The fact, or else the goal, in this script or in one that goes on from it."""
        term = script.sequent.normal(fact or script.sequent.goal)
        for _ in range(_MOST_ROUNDS):
            equations = self._step(term)
            if not equations or not script.rewrite(equations, fact and term, is_normal=True):
                return
            term = script.sequent.normal(rewritten(term, equations))

    def equate(self, term: Term) -> Term:
        """Its value. That the two are equal becomes a fact."""
        value, prover = self.of(term), self.script.prover

        def by_rewriting(sequent: Sequent) -> Proved | None:
            self.restate(inner := Script(prover, sequent))
            return inner.finish(lambda rest: prover.by(rest, AlreadyKnown()))

        is_same = value is self.script.sequent.normal(term)
        return value if is_same or self.script.have(compare(term, "==", value), by_rewriting) else term

    def _simpler(self, old: Term) -> Term | None:
        script = self.script
        if old.op == "product":
            return self._factorwise(old) if old.sort == REAL else None
        if old.op == "sum":
            return self._counted(old) if not has_means(old) else self._diagonal(old) or self._termwise(old)
        if (value := given_value(script.sequent, old)) is not None:
            return value
        if old.op == "conditional":
            return simpler_conditional(script, old)
        (body,) = old.args
        is_single = len([*laws.named_terms(body)]) == 1
        return (
            (laws.averaged(script, body) if is_single else None)
            or counted(script, old)
            or rewrites.without_fixed_exponent(script, old)
            or rewrites.as_exponential(script, old)
            or factorised(script, body)
            or rewrites.of_many_factors(script, old, is_exact=self.is_exact)
            or rewrites.by_covariance(script, old)
            or rewrites.conditioned(script, body)
            or rewrites.by_cases(script, old)
            or laws.averaged(script, body)
        )

    def _counted(self, old: Term) -> Term | None:
        if (functional := functional_of(old)) is None or (mass := functional.mass) is None:
            return None
        add_mass(self.script, functional)
        return mass if self.script.sequent.has(compare(old, "==", mass)) else None

    def _each_term(self, old: Term) -> Term | None:
        """The simpler body of a sum or a product, as a `lambda`."""
        found: list[Term] = []

        def derive(inner: Script, i: Term) -> Term | None:
            value = Evaluation(inner).equate(body := at(old.args[0], i))
            if inner.sequent.normal(value) is inner.sequent.normal(body):
                return None
            found.append(bind(i.value, value))
            return compare(body, "==", value)

        return found[0] if for_each(self.script, old, derive) else None

    def _termwise(self, old: Term) -> Term | None:
        if (terms := self._each_term(old)) is None or (functional := functional_of(old)) is None:
            return None
        gap, space = minus(at(old.args[0], POINT), at(terms, POINT)), "number" if old.sort == REAL else old.sort.kind
        is_shown = self.script.apply(f"zero/sum/{space}", **functional.values(f=gap))
        return make("sum", terms, *old.args[1:]) if is_shown else None

    def _factorwise(self, old: Term) -> Term | None:
        script, (factors, a, b) = self.script, old.args
        if not (c := factors.args[0]).loose:
            return make("pow", c, total([minus(b, a), 1])) if script.apply("one-factor", c=c, a=a, b=b) else None
        simpler = self._each_term(old)
        is_shown = simpler and script.apply("equal-factors", f=factors, g=simpler, a=a, b=b)
        return make("product", simpler, a, b) if simpler and is_shown else None

    def _diagonal(self, old: Term) -> Term | None:
        """A double sum of means of products, such as that in the variance of a sum."""
        script, (terms, a, b) = self.script, old.args
        i = variable(new_name(script.sequent, "i", old))
        j, inner = variable(new_name(script.sequent, "i", old, i)), at(terms, i)
        parts = [x for x in (inner, *inner.args * (inner.op == "mul")) if x.op == "sum" and x.args[1:] == (a, b)]
        if old.sort != REAL or len(parts) != 1:
            return None
        entry = rewritten(inner, {parts[0]: at(parts[0].args[0], j)})
        apart = script.sequent.adding(range_of(old, i), range_of(old, j), compare(i, "!=", j))
        value = Evaluation(Script(script.prover, apart)).of(entry)
        if value is apart.normal(entry):
            return None

        def both(body: Term) -> Term:
            return make("sum", bind(i.value, make("sum", bind(j.value, body), a, b)), a, b)

        gap = minus(entry, value)
        if not script.apply("only-the-diagonal", h=lambda u, v: rewritten(gap, {i: u, j: v}), a=a, b=b):
            return None
        return total([both(value), make("sum", bind(i.value, rewritten(gap, {j: i})), a, b)])


def _sums_means(term: Term) -> bool:
    return any(part.op == "sum" and has_means(part) for part in subterms(term))


def _bearing_facts(sequent: Sequent) -> list[Term]:
    """Those about sums are left alone in a goal about single terms, which is apt to be a step in working them out."""
    names, normal = random_names(sequent.goal), sequent.normal
    related = (fact for fact in sequent.facts if fact.op in RELATIONS and not names.isdisjoint(fact.free))
    return [x for x in related if has_means(x) and _sums_means(normal(x)) <= _sums_means(normal(sequent.goal))]


def may_be_simpler(sequent: Sequent) -> bool:
    goal = sequent.goal
    return goal.op in (*RELATIONS, "or") and not asks_the_kernel(goal) and has_means(goal)


def by_simpler_means(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    specialise_for(script, sequent.goal)
    # An inequality is more often a union bound, which the exact value would hide.
    is_exact = sequent.goal.op == "==" or any(map(_is_long_product, outermost(sequent.goal)))
    start, evaluation = script.sequent, Evaluation(script, is_exact=is_exact)
    evaluation.of(sequent.goal)
    changed = {x: new for x in _bearing_facts(start) if not start.has(new := evaluation.of(x))}
    for fact in changed:
        evaluation.restate(script, fact)
    evaluation.restate(script)
    if script.sequent.goal is sequent.goal and not changed:
        return None
    if script.sequent.goal is not sequent.goal:
        script.rewrite({}, is_normal=True)
    # The equations would only be simplified again, in each later goal.
    used = [x for x in script.sequent.facts if x.op in RELATIONS and x not in start.facts and has_means(x)]
    kept = set(changed.values())
    spent = [*(x for x in used if start.normal(x) not in kept), *(x for x in changed if x.op != "==")]
    script.add(Without(tuple(spent)))
    return script.finish()


def by_integrals(prover: Prover, sequent: Sequent) -> Proved | None:
    """Means under named laws that have no closed form, as the integrals and series that define them."""
    script = Script(prover, sequent)
    specialise_for(script, sequent.goal)
    means = (part for part in closed_means(sequent.normal(sequent.goal)) if part.op == "E")
    values = {x: value for x in means if (value := laws.averaged(script, x.args[0], prover.fully, is_closed=False))}
    if not values or not script.rewrite(values, is_normal=True):
        return None
    return script.finish(lambda rest: prover.scalar(rest, is_thorough=True))


def _squared_sums(sequent: Sequent) -> Iterator[Term]:
    for part in outermost(sequent.goal):
        if part.op == "E" and part.args[0].op == "pow" and part.args[0].args[1] is TWO:
            base = part.args[0].args[0]
            yield base.args[0] if base.op == "norm" else base


def has_squared_sums(sequent: Sequent) -> bool:
    return may_be_simpler(sequent) and bool(independences(sequent)) and any(_squared_sums(sequent))


def by_independent_parts(prover: Prover, sequent: Sequent) -> Proved | None:
    """In the mean square of a sum, one term is independent of the rest, whose own terms need have no mean."""
    script = Script(prover, sequent)
    for base in _squared_sums(sequent):
        parts = combination(sequent, base).coefficients
        for part, c in parts.items() if len(parts) > 2 else ():
            if may_be_independent(sequent, part, rest := sequent.normal(minus(base, times(c, part)))):
                script.apply("independent-vectors" if base.sort.sizes else "independent-factor/number", X=rest, Y=part)
    if script.sequent is sequent:
        return None
    return script.finish(prover.scalar) or script.finish(lambda rest: by_simpler_means(prover, rest))
