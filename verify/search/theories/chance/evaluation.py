"""Replaces means by simpler ones: by their values under laws or by the givens, by products of means, and by the means
of conditional ones. It goes under finite sums too."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.chance import laws
from lemmacheck.verify.search.theories.chance.conditioning import (
    conditionals_in,
    simpler_conditional,
    through_conditional,
)
from lemmacheck.verify.search.theories.chance.events import counted
from lemmacheck.verify.search.theories.chance.independence import (
    conditions_in,
    factorised,
    independences,
    is_about_all,
    joined,
    pieces_of,
)
from lemmacheck.verify.search.theories.chance.parts import (
    MEAN_OPS,
    closed_means,
    combination,
    factors_of,
    mean,
    random_names,
)
from lemmacheck.verify.search.theories.chance.stepping import equate_bodies, for_each, specialise_for
from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, functional_of, outermost
from lemmacheck.verify.search.theories.functionals.lifting import add_mass
from lemmacheck.verify.search.theories.prover import Proved, Prover, new_name
from lemmacheck.verify.search.theories.script import Given, Script
from lemmacheck.verify.trusted.theories.definedness import range_of
from lemmacheck.verify.trusted.theories.logic import AlreadyKnown, Without
from lemmacheck.verify.trusted.theories.sequent import Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import at, bind, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, minus, negate, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, number, subterms, variable

_MOST_ROUNDS = 8


def _has_means(term: Term) -> bool:
    return any(part.op in MEAN_OPS for part in subterms(term))


def _may_be_worked_out(term: Term) -> bool:
    if term.op not in ("sum", "product") or any(end.sort != REAL or end.random for end in term.args[1:]):
        return False
    body = term.args[0].args[0]
    return _has_means(term) or (body is ONE if term.op == "sum" else body.sort == REAL and not body.loose)


def _is_long_product(term: Term) -> bool:
    return term.op == "product" or (term.op == "pow" and term.args[1].op != "num")


def _given_value(sequent: Sequent, old: Term) -> Term | None:
    """From an equation in which it is the only mean, or the only conditional one."""
    for fact in (sequent.normal(fact) for fact in sequent.facts if fact.op == "=="):
        if fact.op == "==":
            rest, coefficients = combination(sequent, fact.args[0], lambda part: old in subterms(part))
            others = conditionals_in(rest) if old.op == "conditional" else _has_means(rest)
            if [*coefficients] == [old] and coefficients[old].op == "num" and not others:
                return sequent.normal(times(-1 / coefficients[old].value, rest))
    return None


def _matrices_of(form: Term, x: Term) -> Iterator[Term]:
    """Guesses at a matrix A for which this product is dot(x, A*x)."""
    yield make("identity", *x.sort.sizes)
    if form.op == "dot" and form.args[1].op == "mul":
        yield times(*form.args[1].args[:-1])
    products = [form.args[0]] * 2 if form.op == "pow" else factors_of(form)
    others = [arg for part in products if part.op == "dot" for arg in part.args if arg is not x]
    yield from [make("outer", *others)] if len(others) == 2 else ()


class Evaluation:
    """Each equation that it finds becomes a fact of the script."""

    def __init__(self, script: Script, *, opens_extremes: bool = False) -> None:
        self.script, self.opens_extremes = script, opens_extremes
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
            return self._counted(old) if not _has_means(old) else self._diagonal(old) or self._termwise(old)
        if (value := _given_value(script.sequent, old)) is not None:
            return value
        if old.op == "conditional":
            return simpler_conditional(script, old)
        (body,) = old.args
        is_single = len([*laws.named_terms(body)]) == 1
        return (
            (laws.averaged(script, body) if is_single else None)
            or counted(script, old)
            or self._without_fixed_exponent(old)
            or factorised(script, body)
            or self._of_many_factors(old)
            or self._by_covariance(old)
            or self._conditioned(body)
            or self._by_cases(old)
            or laws.averaged(script, body)
        )

    def _without_fixed_exponent(self, old: Term) -> Term | None:
        sequent = self.script.sequent
        pieces = pieces_of(sequent, old.args[0])
        if not (fixed := [piece for piece in pieces if piece.op == "exp" and not piece.random]):
            return None
        rest = joined(sequent, [piece for piece in pieces if piece not in fixed])
        return equate_bodies(self.script, old, times(*fixed, rest))

    def _of_many_factors(self, old: Term) -> Term | None:
        """Of a product over a range, or of an event that is one. An event whose opposite is a product becomes that."""
        script, (body,) = self.script, old.args
        if not independences(sequent := script.sequent):
            return None
        if body.op == "product" and script.apply("independent-product", X=body.args[0], a=body.args[1], b=body.args[2]):
            return make("product", bind(PLACE, mean(at(body.args[0], POINT))), *body.args[1:])
        if body.op == "exp" and self.opens_extremes:
            (whole, c), *others = combination(sequent, body.args[0]).coefficients.items()
            if whole.op == "sum" and not others:
                terms, ends = bind(PLACE, times(c, at(whole.args[0], POINT))), whole.args[1:]
                factors = make("product", bind(PLACE, make("exp", at(terms, POINT))), *ends)
                if script.apply("exponential-of-a-sum", f=terms, a=ends[0], b=ends[1]):
                    return equate_bodies(script, old, factors)
        if body.op != "indicator":
            return None
        event, opposite = body.args[0], sequent.normal(negate(body.args[0]))
        for extreme in (part for part in outermost(event) if part.op in ("maximum", "minimum")):
            terms, a, b = extreme.args
            if is_about_all(sequent, event, extreme) and self.opens_extremes:
                values: dict[str, Given] = {"f": terms, "a": a, "b": b, "s": 1 if extreme.op == "maximum" else -1}
                if script.apply("all-terms", g=lambda u: rewritten(body, {extreme: u}), **values):  # noqa: B023
                    factors = bind(PLACE, rewritten(body, {extreme: at(terms, POINT)}))
                    return equate_bodies(script, old, make("product", factors, a, b), script.prover.scalar)
        extremes = (x for x in outermost(event) if x.op in ("maximum", "minimum") and self.opens_extremes)
        if any(is_about_all(sequent, opposite, x) for x in extremes) or (
            self.opens_extremes and conditions_in(sequent, opposite)[1:]
        ):
            return equate_bodies(script, old, minus(1, make("indicator", opposite)))
        return None

    def _by_covariance(self, old: Term) -> Term | None:
        """Of a quadratic form in a vector x, where E[outer(x, x)] is given."""
        script, (body,) = self.script, old.args
        for second in closed_means(*(script.sequent.normal(fact) for fact in script.sequent.facts if fact.op == "==")):
            x = second.args[0].args[0] if second.op == "E" and second.args[0].op == "outer" else None
            if x is None or body.sort != REAL or (value := _given_value(script.sequent, second)) is None:
                continue
            for matrix in _matrices_of(body, x):
                form = make("dot", x, make("mul", matrix, x))
                if script.sequent.normal(form) is body and not matrix.random:
                    trace = make("trace", make("mul", matrix, second))
                    is_shown = script.apply("mean-of-a-bilinear-form", X=x, Y=x, A=matrix)
                    if is_shown and script.rewrite({second: value}, compare(mean(form), "==", trace)):
                        return rewritten(trace, {second: value})
        return None

    def _conditioned(self, body: Term) -> Term | None:
        """Only where the conditional mean is then known."""
        script = self.script
        for conditional in conditionals_in(*(script.sequent.normal(x) for x in script.sequent.facts if x.op == "==")):
            if _given_value(script.sequent, conditional) is not None:
                if value := through_conditional(script, body, conditional):
                    return value
        return None

    def _by_cases(self, old: Term) -> Term | None:
        """A term that takes two values is given each in turn."""
        script, (body,) = self.script, old.args
        known = laws.laws_in(script.sequent)
        for x in laws.named_terms(body) if body.sort == REAL else ():
            if x in known and known[x].value in ("bernoulli", "rademacher"):
                other, test = ZERO if known[x].value == "bernoulli" else number(-1), compare(x, "==", ONE)
                chosen = make("indicator", test)
                first, second = (rewritten(body, {x: value}) for value in (ONE, other))
                is_split = script.sequent.normal(chosen) in subterms(body)
                if is_split or any(part.op in MEAN_OPS and x in subterms(part) for part in subterms(body)):
                    continue
                laws.add_supports(script, x)
                if script.apply("two-values", g=lambda u: rewritten(body, {x: u}), x=x, a=ONE, b=other):  # noqa: B023
                    return equate_bodies(script, old, total([times(chosen, first), times(minus(1, chosen), second)]))
        return None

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
    return any(part.op == "sum" and _has_means(part) for part in subterms(term))


def _bearing_facts(sequent: Sequent) -> list[Term]:
    """Those about sums are left alone in a goal about single terms, which is apt to be a step in working them out."""
    names, normal = random_names(sequent.goal), sequent.normal
    related = (fact for fact in sequent.facts if fact.op in RELATIONS and not names.isdisjoint(fact.free))
    return [x for x in related if _has_means(x) and _sums_means(normal(x)) <= _sums_means(normal(sequent.goal))]


def may_be_simpler(sequent: Sequent) -> bool:
    goal = sequent.goal
    return goal.op in (*RELATIONS, "or") and not asks_the_kernel(goal) and _has_means(goal)


def by_simpler_means(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    specialise_for(script, sequent.goal)
    # An inequality is more often a union bound, which the exact value would hide.
    is_exact = sequent.goal.op == "==" or any(map(_is_long_product, outermost(sequent.goal)))
    start, evaluation = script.sequent, Evaluation(script, opens_extremes=is_exact)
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
    used = [x for x in script.sequent.facts if x.op in RELATIONS and x not in start.facts and _has_means(x)]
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
