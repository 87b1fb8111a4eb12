"""Bounds on a mean or a chance by the first two moments, and by the integral of a tail."""

from collections.abc import Iterator
from itertools import chain, combinations

from lemmacheck.verify.search.theories.chance import laws
from lemmacheck.verify.search.theories.chance.evaluation import by_simpler_means
from lemmacheck.verify.search.theories.chance.events import SmallChance, needs_upper_bound, open_means, tails_in
from lemmacheck.verify.search.theories.chance.independence import independences
from lemmacheck.verify.search.theories.chance.parts import chance, combination, limits, mean, random_names
from lemmacheck.verify.search.theories.chance.stepping import MEAN, is_promising, specialise_for, through, trial
from lemmacheck.verify.search.theories.functionals.comparing import add_cauchy_schwarz
from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, Functional
from lemmacheck.verify.search.theories.functionals.lifting import as_constants, lift
from lemmacheck.verify.search.theories.functionals.samples import Samples
from lemmacheck.verify.search.theories.functionals.tangents import over, tangent
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import OO, compare, conjuncts, make, minus, negate, times, total
from lemmacheck.verify.trusted.written.tree import ONE, REAL, TWO, ZERO, Term, subterms

_LEVELS = Functional("rightwards", "integral", (ZERO, OO))


def _square(term: Term) -> Term:
    return make("pow", term.args[0] if term.op == "abs" else term, TWO)


def _majorants(sequent: Sequent, tail: SmallChance) -> Iterator[tuple[Term, Term]]:
    """Markov's and Chebyshev's: a body that is not negative, and a positive level that it reaches in the event."""
    if tail.event.op in ("<", "<="):
        level, coefficients = combination(sequent, tail.event.args[0])
        size = total(times(-1, c, part) for part, c in coefficients.items())
        yield size, level
        (part, c), *others = coefficients.items()
        if not others and part.op in ("abs", "norm"):
            yield times(c, c, _square(part)), _square(level)
        else:
            yield _square(minus(size, mean(size))), _square(minus(level, mean(size)))


def _through_tail(prover: Prover, sequent: Sequent, tail: SmallChance) -> Proved | None:
    for (body, level), name in zip(_majorants(sequent, tail), ("Markov's", "Chebyshev's"), strict=False):
        script, bound = Script(prover, sequent), tail.in_place(over(mean(body), level))
        gap = minus(over(body, level), tail.indicator)
        if ">" in Samples(prover, sequent, MEAN).sign(gap) and is_promising(script, tail.chance, bound):
            if script.have(compare(0, "<", level)) and lift(script, MEAN, gap):
                if found := through(script, tail.chance, bound):
                    return found.called(f"{name} inequality")
    return None


def _through_root(prover: Prover, sequent: Sequent, old: Term) -> Proved | None:
    """The mean of a size is at most the root of that of its square."""
    script, (size,) = Script(prover, sequent), old.args
    square = size.args[0] if size.op == "sqrt" else _square(size)
    if not is_promising(script, old, root := make("sqrt", mean(square))):
        return None
    is_shown = lift(script, MEAN, square) and add_cauchy_schwarz(script, MEAN, square, size, ONE)
    return through(script, old, root) if is_shown and script.have(compare(old, "<=", root), prover.scalar) else None


def _through_sizes(prover: Prover, sequent: Sequent, old: Term) -> Proved | None:
    """The size of a sum, and a largest term, are at most the sum of the sizes of the terms."""
    script, (body,) = Script(prover, sequent), old.args
    whole = body.args[0] if body.op in ("abs", "norm") else body
    if (whole is body, whole.op) not in ((False, "sum"), (True, "maximum")):
        return None
    size = rebuilt(body, [at(whole.args[0], POINT), *body.args[1:]]) if whole.op == "sum" else at(body.args[0], POINT)
    bound = make("sum", bind(PLACE, size), *whole.args[1:])
    is_useful = needs_upper_bound(prover, sequent, old) and is_promising(script, old, mean(bound))
    if not (is_useful and script.have(compare(body, "<=", bound), prover.fully)):
        return None
    return through(script, old, mean(bound)) if lift(script, MEAN, minus(bound, body)) else None


def _through_tangent(prover: Prover, sequent: Sequent, old: Term) -> Proved | None:
    """Jensen's inequality in one of the body's terms, whose mean may be known, or independent of the rest."""
    (body,), is_upper = old.args, needs_upper_bound(prover, sequent, old)
    atoms = [atom for atom in atoms_of(body) if atom.random and atom.sort == REAL and atom is not body]
    for x in atoms if body.op != "indicator" and (len(atoms) == 1 or independences(sequent)) else ():
        centred = rewritten(body, {x: mean(x)})
        if (
            mean(x) in subterms(body, sequent.goal)
            or (change := tangent(centred, {mean(x): minus(x, mean(x))})) is None
        ):
            continue
        script, model = Script(prover, sequent), total([centred, change])
        gap = minus(model, body) if is_upper else minus(body, model)
        if Samples(prover, sequent, MEAN).sign(gap) in (">", ">=") and is_promising(script, old, mean(model)):
            if lift(script, MEAN, gap) and (found := through(script, old, mean(model))):
                return found.called("Jensen's inequality")
    return None


def by_simple_bounds(prover: Prover, sequent: Sequent) -> Proved | None:
    """Through a moment that the goal does not write, and that may then be worked out."""
    ways = (_through_tail(prover, sequent, tail) for tail in tails_in(prover, sequent))
    sizes = (part for part in open_means(prover, sequent) if part.args[0].op in ("abs", "norm", "sqrt", "maximum"))
    roots = (_through_root(prover, sequent, part) for part in sizes if needs_upper_bound(prover, sequent, part))
    sums = (_through_sizes(prover, sequent, part) for part in open_means(prover, sequent))
    tangents = (_through_tangent(prover, sequent, part) for part in open_means(prover, sequent))
    return next(filter(None, chain(ways, sums, roots, tangents)), None)


def _add_second_moment_bound(script: Script, tail: SmallChance) -> bool:
    """Outside the event some w is positive, and so E[w]^2 <= E[w^2]*(1 - P[event]) if E[w] >= 0. This holds the
    inequalities of Cantelli, and of Paley and Zygmund."""
    outside, prover = minus(1, tail.indicator), script.prover
    if tail.event.op not in ("<", "<=", "==") or (w := tail.event.args[0]).sort != REAL:
        return False
    most = minus(1, over(_square(mean(w)), mean(_square(w))))
    if not is_promising(script, tail.chance, tail.in_place(most)):
        return False
    kept = times(w, outside)
    is_shown = all(lift(script, MEAN, x, way=prover.routinely) for x in (minus(kept, w), outside, tail.indicator))
    return is_shown and add_cauchy_schwarz(script, MEAN, times(w, w), kept, outside)


def _add_variance(script: Script, x: Term) -> None:
    """It is not negative. A term in [a, b] also has E[(x - a)*(b - x)] >= 0, which gives Popoviciu's inequality."""
    bodies = [_square(minus(x, mean(x)))]
    laws.add_supports(script, x)
    if ends := limits(script.sequent, x).fixed():
        above, below = minus(x, ends[0]), minus(ends[1], x)
        bodies += [times(above, below), above, below]
    for body in bodies:
        lift(script, MEAN, body, way=script.prover.routinely)


def _stated_tails(prover: Prover, sequent: Sequent) -> Iterator[SmallChance]:
    """The events that a fact says are likely."""
    for fact in sequent.facts:
        if fact.op in ("<", "<=") and not fact.random and not random_names(fact).isdisjoint(sequent.goal.free):
            yield from tails_in(prover, sequent.showing(negate(fact)))


def by_second_moments(prover: Prover, sequent: Sequent) -> Proved | None:
    script, means, tails = Script(prover, sequent), open_means(prover, sequent), list(tails_in(prover, sequent))
    specialise_for(script, sequent.goal)
    start, bodies = script.sequent, [part.args[0] for part in means]
    with as_constants(prover, sequent, sequent.goal):
        squared = [body.args[0] for body in bodies if body.op == "pow" and body.args[1] is TWO]
        for x in squared:
            _add_variance(script, x)
        for x, y in combinations(squared, 2):
            if {sequent.normal(times(x, y)), x, y} <= {*bodies}:
                u, v = minus(x, mean(x)), minus(y, mean(y))
                add_cauchy_schwarz(script, MEAN, _square(u), times(u, v), _square(v))
        for tail in tails or [*_stated_tails(prover, sequent)] * bool(squared):
            if _add_second_moment_bound(attempt := trial(script), tail):
                script.follow(attempt.progress)
                for body in bodies:
                    if ">" in Samples(prover, sequent, MEAN).sign(body):
                        lift(script, MEAN, body, way=prover.routinely)
        if script.sequent is start:
            return None
        return script.finish(prover.scalar) or script.finish(lambda rest: by_simpler_means(prover, rest))


def _tails(sequent: Sequent) -> Iterator[Term]:
    """The events `level < x` or `level <= x` that the goal or the facts speak of at every level."""
    for part in subterms(sequent.goal, *sequent.facts):
        if part.op == "indicator" and part.loose and part.args[0].op in ("<", "<="):
            level, x = part.args[0].args
            yield from [part.args[0]] if x.random and not x.loose and level.op == "bound" else ()


def speaks_of_all_levels(sequent: Sequent) -> bool:
    return sequent.goal.op in ("<", "<=", "==") and next(_tails(sequent), None) is not None


def _stated_bounds(sequent: Sequent, tail: Term) -> Iterator[Term]:
    """On the chance at the generic level."""
    for fact in (fact for fact in sequent.facts if fact.op == "forall" and fact.args[1].value.sort == REAL):
        parts = conjuncts(at(fact.args[1], POINT))
        yield from (part.args[1] for part in parts if part.op in ("<=", "==") and part.args[0] is tail)


def by_layers(prover: Prover, sequent: Sequent) -> Proved | None:
    """A mean as the integral of a tail."""
    for event in dict.fromkeys(_tails(sequent)):
        script, x = Script(prover, sequent), event.args[1]
        tail = chance(compare(POINT, event.op, x))
        if (old := sequent.normal(mean(x))) not in open_means(prover, sequent) or not script.apply(
            "mean-of-a-tail", X=x
        ):
            continue
        for bound in _stated_bounds(sequent, tail):
            attempt = trial(script)
            if lift(attempt, _LEVELS, minus(bound, tail), way=prover.fully):
                if attempt.have(compare(old, "<=", _LEVELS.of(bound)), prover.scalar):
                    script.follow(attempt.progress)
                    return through(script, old, _LEVELS.of(bound))
        if script.rewrite({old: _LEVELS.of(tail)}, is_normal=True) and (found := script.finish()):
            return found
    return None
