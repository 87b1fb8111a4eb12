"""Builds the deduction of a whole step from its core, by going back along the reductions that found the core."""

from collections.abc import Mapping, Sequence
from functools import partial

from lemmacheck.verify.audit.judging.cores import Stripping
from lemmacheck.verify.audit.judging.forms import StepAssertion, factors
from lemmacheck.verify.audit.judging.premises import as_assertion
from lemmacheck.verify.search.theories.congruence import by_bodies, by_congruence, by_names, by_outcomes
from lemmacheck.verify.search.theories.prover import Proved, Prover, Way
from lemmacheck.verify.search.theories.script import Given, Script, application_of
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.theorems import as_theorem
from lemmacheck.verify.trusted.written.binding import substitute
from lemmacheck.verify.trusted.written.operations import compare
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import REAL, Symbol, Term, symbols_of, variable

_Points = Mapping[Symbol, Term]  # the generic point of each binder that has been opened


def _at(term: Term, points: _Points) -> Term:
    return plain(substitute(plain(term), points))


def _sides(assertion: StepAssertion, points: _Points) -> list[Term]:
    return [_at(assertion.left, points), _at(assertion.right, points)]


class Retracing:
    """`core` is what the sequent's one lemma shows, in which `names` stand for those terms."""

    def __init__(self, prover: Prover, trail: Sequence[Stripping], core: Term, names: Mapping[str, Term]) -> None:
        self._prover, self._trail, self._core, self._names = prover, trail, core, names

    def proof(self, sequent: Sequent, k: int = 0, points: _Points | None = None) -> Proved | None:
        """For a goal that has the normal form of the stage of that number."""
        script, points = Script(self._prover, sequent), points or {}
        if sequent.has(sequent.goal):
            return self._prover.known(sequent)
        if k == len(self._trail):
            return self._by_the_lemma(script, points)
        way = partial(self._from_the_next, k, points)
        return script.finish(self._prover.routinely) if script.have(self._claim(k, points), way) else None

    def _claim(self, k: int, points: _Points) -> Term:
        return _at(self._trail[k].assertion.term if self._trail[k:] else self._core, points)

    def _by_the_lemma(self, script: Script, points: _Points) -> Proved | None:
        (lemma,) = script.sequent.lemmas
        source = as_theorem(lemma)
        own = {x.name: x for x in (*source.symbols.values(), *symbols_of(self._core), *script.sequent.symbols)}
        values: dict[str, Given] = {name: x if x.inputs else variable(x) for name, x in own.items()}
        values |= {x.name: point for x, point in points.items()}
        values |= {name: _at(term, points) for name, term in self._names.items()}
        step = application_of(script.sequent, lemma.name, source, (), values, is_lemma=True)
        script.add(step, lambda premises: self._prover.routinely(premises) or self._prover.fully(premises))
        return script.finish()

    def _from_the_next(self, k: int, points: _Points, sequent: Sequent) -> Proved | None:
        prover, stage = self._prover, self._trail[k]
        script, rest = Script(prover, sequent), partial(self.proof, k=k + 1, points=points)
        needs = [need for need in (_at(each, points) for each in stage.needs) if script.have(need, prover.fully)]
        if opened := stage.opened:
            return script.finish(
                partial(by_bodies, prover, lambda x, inner: self.proof(inner, k + 1, {**points, opened: x}))
            )
        if not script.have(claim := self._claim(k + 1, points), rest):
            return None
        if script.sequent.has(script.sequent.goal):
            return script.finish(prover.known)
        inner = self._trail[k + 1].assertion if self._trail[k + 1 :] else as_assertion(self._core)
        sides, inner_sides = _sides(stage.assertion, points), _sides(inner, points) if inner else []
        if stage.instances:
            return self._by_putting_in(script, sides, inner_sides, claim)
        way = partial(self._by_arithmetic, sides, [claim, *needs])
        is_mean = all(side.op in ("E", "conditional") for side in sides)
        return script.finish(partial(by_outcomes, prover, self._by_events(claim)) if is_mean else way)

    def _by_events(self, claim: Term) -> Way:
        """For the comparison of two indicators, from the claim about their conditions."""

        def way(sequent: Sequent) -> Proved | None:
            events = (side.args[0] for side in sequent.goal.args if side.op == "indicator")
            compared = (x for event in events if event.op in ("<", "<=") for x in event.args if x.sort == REAL)
            return by_names(self._prover, compared, [claim], sequent) or self._prover.fully(sequent)

        return way

    def _by_putting_in(self, script: Script, old: list[Term], new: list[Term], claim: Term) -> Proved | None:
        """Each side equals what it became, or else a premise bounds it by that."""
        facts = [claim]
        for a, b in zip(old, new, strict=True):
            known = (x for x in (compare(a, sign, b) for sign in ("<", ">", "<=", ">=") if a.sort == REAL))
            if a is not b:
                facts.append(next(filter(script.sequent.has, known), compare(a, "==", b)))
        if not all(script.have(fact, partial(by_congruence, self._prover)) for fact in facts):
            return None
        if old[0].sort != REAL:
            script.rewrite(dict(zip(old, new, strict=True)))
            return script.finish()
        return script.finish(partial(by_names, self._prover, [*old, *new], facts))

    def _by_arithmetic(self, old: list[Term], facts: list[Term], sequent: Sequent) -> Proved | None:
        """A common factor or function was stripped."""
        prover, script = self._prover, Script(self._prover, sequent)
        is_function = old[0].op == old[1].op not in ("mul", "div")
        if sequent.goal.op == "==" and (is_function or old[0].sort != REAL):
            return by_congruence(prover, sequent)
        if old[0].op == old[1].op == "indicator":
            return self._by_events(facts[0])(sequent)
        parts = [(1, x) for side in old for x in side.args] if is_function else [x for y in old for x in factors(y)]
        domains = [compare(x, "!=", 0) for power, x in parts if power < 0 and x.free]
        facts = [*facts, *(each for each in domains if script.have(each))]
        named = [x for _, x in parts if x.sort == REAL]
        return script.finish(partial(by_names, prover, named, facts)) or script.finish()
