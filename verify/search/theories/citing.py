"""Uses the lemmas that a claim names, at the terms, sequences and functions that its goal has."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, product

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.theories.general import by_facts
from lemmacheck.verify.search.theories.prover import Method, Proved, Prover
from lemmacheck.verify.search.theories.script import Script, application_of
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.theorems import Apply, Theorem, as_theorem
from lemmacheck.verify.trusted.written.binding import as_lambda
from lemmacheck.verify.trusted.written.operations import RELATIONS, conjuncts, make
from lemmacheck.verify.trusted.written.tree import Binding, Symbol, Term, loose_variables, subterms, variable

Match = dict[Symbol, Term]  # a function's value is a `lambda`
_MOST_MATCHES, _MOST_GUESSES, _MOST_INSTANCES, _MOST_USED = 40, 3, 40, 5
_SECONDS = 0.3  # for the premises of one round of instances, at the least effort
_DULL = ("add", "mul", "and", "or", "integer", *RELATIONS)  # operations that say nothing of what a term is about


def _function_value(pattern: Term, term: Term) -> Term | None:
    """Where the pattern applies a function to the nearest bound variable, any term in it can be the body."""
    if len(pattern.args) != 1:
        return None
    (place,) = pattern.args
    if place.op == "bound" and place.value == 0 and loose_variables(term) <= {0}:
        return make("lambda", term, value=Binding(place.sort))
    return None


def _matched(pattern: Term, term: Term, values: Match) -> Match | None:
    """The values, extended so that the pattern becomes the term."""

    def assigned(symbol: Symbol, value: Term) -> Match | None:
        return {**values, symbol: value} if values.get(symbol, value) is value else None

    if pattern.sort.kind != term.sort.kind:
        return None
    if pattern.op == "var":
        return None if term.loose else assigned(pattern.value, term)
    found: Match | None = values
    if pattern.op == "apply" and (function := _function_value(pattern, term)):
        return assigned(pattern.value, function)
    if pattern.op != term.op or len(pattern.args) != len(term.args):
        return None
    if pattern.op == "apply":
        found = assigned(pattern.value, as_lambda(term.value)) if len(term.args) == 1 else values
    elif pattern.op not in ("lambda", "zero") and pattern.value != term.value:
        return None
    for part, other in zip(pattern.args, term.args, strict=True):
        found = None if found is None else _matched(part, other, found)
    return found


def _matches(lemma: Theorem, sequent: Sequent) -> list[Match]:
    """The largest parts of the lemma's conclusion are matched first, and then its premises with the facts."""
    patterns = [part for part in subterms(lemma.conclusion) if part.args and part.free and not part.loose]
    terms = [part for part in subterms(sequent.goal, sequent.normal(sequent.goal)) if not part.loose]
    pairs = [(pattern, terms) for pattern in sorted(patterns, key=lambda part: -part.size)]
    found: list[Match] = []
    for pattern, targets in (*pairs, *((premise, list(sequent.facts)) for premise in lemma.premises)):
        for values in [*(each for each in found if not pattern.free <= each.keys()), *[{}] * (targets is terms)]:
            for term in targets:
                if (more := _matched(pattern, term, values)) and more not in found and len(found) < _MOST_MATCHES:
                    found.append(more)
    return [values for values in found if not any(values.items() < other.items() for other in found)]


def _guesses(symbol: Symbol, sequent: Sequent) -> list[Term | Symbol]:
    """The goal's own names of that kind, with a namesake first."""
    kinds = [sort.kind for sort in (symbol.sort, *symbol.inputs)]
    alike = (x for x in sequent.symbols if [sort.kind for sort in (x.sort, *x.inputs)] == kinds)
    ranked = sorted(alike, key=lambda x: (x.name != symbol.name, x not in sequent.goal.free, x.name))
    return [x if x.inputs else variable(x) for x in ranked]


def _assignments(lemma: Theorem, sequent: Sequent) -> Iterator[dict[str, Term | Symbol]]:
    sizes = {size.value for x in lemma.symbols.values() for sort in (x.sort, *x.inputs) for size in sort.sizes}
    for values in [{}, *_matches(lemma, sequent)]:
        rest = [symbol for symbol in lemma.symbols.values() if symbol not in values and symbol not in sizes]
        for guess in islice(product(*(_guesses(symbol, sequent) for symbol in rest)), _MOST_GUESSES):
            yield {symbol.name: value for symbol, value in (*values.items(), *zip(rest, guess, strict=True))}


def _telling_parts(normal: Term) -> set[Term]:
    return {part for part in subterms(normal) if part.args and part.free and not part.loose and part.op not in _DULL}


def _instances(name: str, lemma: Theorem, sequent: Sequent) -> list[Apply]:
    """Those that speak of some term of the goal and are not yet known. The more of it they cover, the earlier."""
    goal, ranked = sequent.normal(sequent.goal), dict[Term, tuple[int, Apply]]()
    wanted = _telling_parts(goal)
    for values in islice(_assignments(lemma, sequent), _MOST_INSTANCES):
        with suppress(Rejected, ValueError, LookupError):
            step = application_of(sequent, name, lemma, (), values, is_lemma=True)
            parts = _telling_parts(said := sequent.normal(step.instance(sequent)[1]))
            shared = sum(part.size for part in parts & wanted) + goal.size * (goal in conjuncts(said))
            if shared and not sequent.has(said):
                ranked.setdefault(said, (2 * shared - sum(part.size for part in parts - wanted), step))
    return [step for _, step in sorted(ranked.values(), key=lambda each: -each[0])][:_MOST_USED]


def _premises(prover: Prover, sequent: Sequent) -> Proved | None:
    """A wrong instance mostly fails on a plain condition, which is quick to try before those about all values."""
    plain = [part for part in conjuncts(sequent.goal) if part.op in RELATIONS]
    return prover.routinely(sequent) if all(prover.routinely(sequent.showing(part)) for part in plain) else None


def by_lemmas(prover: Prover, sequent: Sequent) -> Proved | None:
    """First with the best instance of each lemma, and then with more."""
    script, way = Script(prover, sequent), partial(_premises, prover)
    offered = [iter(_instances(lemma.name, as_theorem(lemma), sequent)) for lemma in sequent.lemmas]
    for is_last in (False, True):
        before = script.proof
        with suppress(OutOfTime), prover.solver.within(_SECONDS * 3**prover.effort):
            for steps in offered:
                for step in steps:
                    if script.add(step, way) and not is_last:
                        break
        prover.solver.check_time()
        if script.proof is not before and (found := script.finish(partial(by_facts, prover))):
            return found
    return script.finish() if script.proof.inferences else None


METHODS = [Method(by_lemmas, lambda sequent: bool(sequent.lemmas), 0)]
