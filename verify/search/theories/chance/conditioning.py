"""Conditional means: what leaves them, what they average to, and Jensen's inequality for them."""

from collections.abc import Iterator, Sequence

from lemmacheck.verify.search.theories.chance.independence import (
    independences,
    is_function_of,
    joined,
    may_be_independent,
    pieces_of,
)
from lemmacheck.verify.search.theories.chance.parts import closed_means, combination, has_mean, mean
from lemmacheck.verify.search.theories.chance.stepping import (
    MEAN,
    by_algebra,
    equate_bodies,
    equate_through,
    specialise_for,
)
from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.search.theories.functionals.lifting import lift
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.functionals.tangents import tangent
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.chance.dependence import ConditionalSign, PullOut, Tower, Unaffected
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, Term, subterms


def conditionals_in(*terms: Term) -> list[Term]:
    return [part for part in closed_means(*terms) if part.op == "conditional"]


def _products(sequent: Sequent, body: Term, givens: Sequence[Term]) -> Iterator[tuple[Term, int]]:
    """A product in normal form, spelt so that all its factors but one are functions of the givens, and that one's
    place."""
    pieces = pieces_of(sequent, body)
    known = [x for x in pieces if x.sort == REAL and is_function_of(sequent, x, givens)]
    if is_function_of(sequent, body, givens):
        yield make("mul", body, ONE), 1
        return
    rest = joined(sequent, [x for x in pieces if x not in known])
    if any(x.random for x in known):
        yield make("mul", joined(sequent, known), rest), 1
    for k, _ in enumerate(rest.args if rest.op in ("dot", "outer", "mul") else ()):
        others = [*rest.args[:k], *rest.args[k + 1 :]]
        if all(is_function_of(sequent, x, givens) for x in others) and any(x.random for x in (*known, *others)):
            first = times(joined(sequent, known), rest.args[1 - k]) if len(others) == 1 else None
            if first is not None:
                yield rebuilt(rest, [first, rest.args[1]] if k else [rest.args[0], first]), k


def _inside(product: Term, position: int, givens: Sequence[Term]) -> Term:
    """With the conditional mean of one factor in its place."""
    return rebuilt(
        product, [make("conditional", x, *givens) if k == position else x for k, x in enumerate(product.args)]
    )


def simpler_conditional(script: Script, old: Term) -> Term | None:
    """What a conditional mean in normal form comes to. The equation becomes a fact."""
    sequent, (body, *givens) = script.sequent, old.args
    for product, position in _products(sequent, body, givens):
        spelt, value = make("conditional", product, *givens), _inside(product, position, givens)
        if equate_bodies(script, old, product) and script.add(PullOut(spelt, position)):
            return value if equate_through(script, old, spelt, value) else None
    if body.op == "conditional" and script.add(Tower(body, tuple(givens))):
        return make("conditional", body.args[0], *givens)
    if all(may_be_independent(sequent, body, given) for given in givens):
        if any(script.add(Unaffected(old, fact)) for fact in independences(sequent)):
            return mean(body)
    return None


def _averaged(script: Script, product: Term, position: int, givens: Sequence[Term]) -> Term | None:
    """The mean of the product, with one factor conditioned."""
    whole, inside = make("conditional", product, *givens), _inside(product, position, givens)
    if script.add(PullOut(whole, position)) and script.add(Tower(whole)):
        if script.rewrite({whole: inside}, compare(mean(product), "==", mean(whole))):
            return mean(inside)
    return None


def through_conditional(script: Script, body: Term, conditional: Term) -> Term | None:
    """The mean of a body in normal form, as that of a multiple of this conditional mean, which becomes a fact."""
    sequent, (inner, *givens) = script.sequent, conditional.args
    if body is inner:
        return mean(conditional) if script.add(Tower(conditional)) else None
    for product, position in _products(sequent, body, givens):
        if sequent.normal(product.args[position]) is inner and equate_bodies(script, mean(body), product):
            value = _averaged(script, product, position, givens)
            return value if value and equate_through(script, mean(body), mean(product), value) else None
    return None


def _signed(script: Script, body: Term, givens: tuple[Term, ...]) -> bool:
    """Adds that the conditional mean of a real body is not negative, with all that is given taken out of it."""
    sequent = script.sequent
    fixed, coefficients = combination(sequent, body)
    products = [(fixed, ONE)]
    for part, c in coefficients.items():
        spellings = list(_products(sequent, part, givens))
        product, position = spellings[-1] if spellings else (make("mul", ONE, part), 1)
        products.append((times(c, product.args[1 - position]), product.args[position]))
    return script.add(ConditionalSign(tuple(products), givens), script.prover.fully)


def compares_conditionals(sequent: Sequent) -> bool:
    goal = sequent.goal
    return (
        goal.op in ("<=", "<") and goal.random and any(x.op == "conditional" for x in outermost(sequent.normal(goal)))
    )


def by_conditional_tangent(prover: Prover, sequent: Sequent) -> Proved | None:
    """The tangent to the goal at its conditional means is shown at each outcome, as for plain means."""
    script, gap = Script(prover, sequent), minus(*sequent.goal.args[::-1])
    specialise_for(script, gap)
    found = [part for part in outermost(gap) if part.op == "conditional"]
    for givens in dict.fromkeys(part.args[1:] for part in found):
        change = tangent(gap, {x: minus(x.args[0], x) for x in found if x.args[1:] == givens})
        if (
            change is not None
            and is_function_of(sequent, gap, givens)
            and _signed(script, total([gap, change]), givens)
        ):
            return script.finish(lambda rest: by_facts(prover, rest))
    return None


def may_need_towers(sequent: Sequent) -> bool:
    is_plain = sequent.goal.op in RELATIONS and not sequent.goal.random
    return is_plain and any(part.op == "conditional" for part in subterms(sequent.goal, *sequent.facts))


def _add_jensen(script: Script, body: Term, conditional: Term) -> None:
    """For a body that is a convex or concave function of a conditional mean, beside the same of what is averaged."""
    other = rewritten(body, {conditional: conditional.args[0]})
    whole = make("conditional", other, *conditional.args[1:])
    if has_mean(other) in script.sequent.facts or script.sequent.has(has_mean(other)):
        sign = Samples(script.prover, script.sequent, MEAN).sign(gap := minus(whole, body))
        signed = make("neg", gap) if "<" in sign else gap
        if sign and script.have(compare(0, "<=", signed), lambda rest: by_conditional_tangent(script.prover, rest)):
            lift(script, MEAN, signed, way=script.prover.routinely)
            for each in conditionals_in(script.sequent.normal(whole)):
                script.add(Tower(each))


def _add_orthogonal(script: Script, known: Term, conditional: Term) -> None:
    """Y - E[Y given G] is orthogonal to a function of G, though no product with Y alone need have a mean."""
    (inner, *givens), normal = conditional.args, script.sequent.normal
    op, residual = "mul" if inner.sort == REAL else "dot", minus(inner, conditional)
    if known.random and is_function_of(script.sequent, normal(known), givens):
        itself, cross = make("conditional", make("mul", conditional, ONE), *givens), make(op, normal(known), residual)
        is_ready = script.have(has_mean(make(op, known, residual))) and script.add(PullOut(itself, 1))
        if is_ready and (value := _averaged(script, cross, 1, givens)):
            script.rewrite({normal(itself): conditional}, normal(compare(mean(cross), "==", value)))
            square = make(op, known, known)
            if script.have(compare(0, "<=", square), by_algebra(script.prover)):
                lift(script, MEAN, square, way=script.prover.routinely)


def _partners(body: Term, conditional: Term) -> Iterator[Term]:
    """What multiplies the residual in a product, or what is added to it in a square."""
    if body.op == "pow":
        base = body.args[0].args[0] if body.args[0].op == "norm" else body.args[0]
        yield from [minus(base, minus(conditional.args[0], conditional))] if base.sort == conditional.sort else ()
    elif body.op in ("mul", "dot") and conditional in subterms(body):
        yield from (factor for factor in body.args if factor.sort == conditional.sort)


def by_towers(prover: Prover, sequent: Sequent) -> Proved | None:
    """Restates the goal's means as those of the conditional means at hand, of which more may be known."""
    script = Script(prover, sequent)
    specialise_for(script, sequent.goal)
    normal = script.sequent.normal
    stated = [fact for fact in script.sequent.facts if fact.op in RELATIONS and conditionals_in(fact)]
    for fact in (fact for fact in stated if fact.random and fact.op != "!="):
        lift(script, MEAN, minus(*fact.args), "==" if fact.op == "==" else "<=", prover.routinely)
    conditionals = conditionals_in(*map(normal, (sequent.goal, *stated)))
    means = [part for part in closed_means(normal(sequent.goal)) if part.op == "E"]
    for conditional in conditionals:
        script.add(Tower(conditional))
    written = [part for part in outermost(sequent.goal) if part.op == "E" and part.sort == REAL]
    for conditional in conditionals_in(*written):
        for known in (each for old in written for each in _partners(old.args[0], conditional)):
            _add_orthogonal(script, known, conditional)
    equations = {}
    for old in means:
        values = filter(None, (through_conditional(script, old.args[0], each) for each in conditionals))
        if (value := next(values, None)) is not None:
            equations[old] = value
    for old in written:
        for conditional in conditionals_in(old.args[0]):
            if normal(old.args[0]) is not normal(conditional):
                _add_jensen(script, old.args[0], conditional)
    found = script.finish(prover.scalar) if sequent.goal.args[0].sort == REAL else None
    return found or (script.finish() if equations and script.rewrite(equations, is_normal=True) else None)
