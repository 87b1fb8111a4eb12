"""Inner products and norms as sums and maxima over components, for goals that go beyond the Euclidean norm."""

from lemmacheck.verify.search.theories.functionals.functional import POINT, outermost
from lemmacheck.verify.search.theories.functionals.tangents import over
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import ranged
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import rewritten
from lemmacheck.verify.trusted.written.operations import OO, RELATIONS, compare, make, times
from lemmacheck.verify.trusted.written.tree import ONE, TWO, Term, subterms


def _looks_at_components(term: Term) -> bool:
    return any(
        (x.op == "index" and len(x.args) == 2) or (x.op == "norm" and x.args[1] is not TWO) for x in subterms(term)
    )


def _subjects(sequent: Sequent) -> list[Term]:
    vectors = {symbol for symbol in sequent.goal.free if symbol.sort.sizes or symbol.inputs}
    return [
        sequent.goal,
        *(
            fact
            for fact in sequent.facts
            if not vectors.isdisjoint(fact.free)
            or fact.free <= sequent.goal.free | sequent.sizes
            or fact.op in RELATIONS
        ),
    ]


def _whole_vectors(term: Term) -> list[Term]:
    parts = outermost(term) if term.op in (*RELATIONS, "or") else []
    squares = [
        x for x in parts if x.op == "pow" and x.args[1] is TWO and x.args[0].op == "norm" and x.args[0].args[1] is TWO
    ]
    return [*squares, *(x for x in parts if x.op in ("dot", "norm"))]


def _is_vector_equation(goal: Term) -> bool:
    return goal.op == "==" and goal.args[0].sort.kind == "vector"


def has_components(sequent: Sequent) -> bool:
    goal = sequent.goal
    if goal.op not in RELATIONS or not any(symbol.sort.sizes for symbol in sequent.symbols):
        return False
    subjects = _subjects(sequent)
    is_open = (
        _whole_vectors(goal)
        or _is_vector_equation(goal)
        or (_looks_at_components(goal) and _pending(sequent, subjects))
    )
    return bool(is_open) and any(map(_looks_at_components, subjects))


def _in_components(term: Term) -> Term:
    if term.op == "pow":
        x = term.args[0].args[0]
        return ranged("sum", make("pow", make("index", x, POINT), TWO), ONE, x.sort.sizes[0])
    x, other = term.args
    entry, size = make("index", x, POINT), x.sort.sizes[0]
    if term.op == "dot":
        return ranged("sum", times(entry, make("index", other, POINT)), ONE, size)
    if other is OO or other is ONE:
        return ranged("maximum" if other is OO else "sum", make("abs", entry), ONE, size)
    if other is TWO:
        return make("sqrt", _in_components(make("pow", term, TWO)))
    return make("pow", ranged("sum", make("pow", make("abs", entry), other), ONE, size), over(ONE, other))


def _pending(sequent: Sequent, subjects: list[Term]) -> list[Term]:
    terms = dict.fromkeys(term for subject in subjects for term in _whole_vectors(subject))
    return [term for term in terms if not sequent.has(compare(term, "==", _in_components(term)))]


def _add_definition(script: Script, term: Term) -> bool:
    def shown(sequent: Sequent) -> Proved | None:
        inner, (x, other) = Script(script.prover, sequent), term.args[0].args if term.op == "pow" else term.args
        if term.op == "norm" and other is not TWO:
            inner.apply("largest-component" if other is OO else "norm-by-components", x=x, p=other)
        elif term.op == "norm":
            inner.apply("euclidean-norm-by-components", x=x)
        else:
            inner.apply("dot-by-components", x=x, y=other if term.op == "dot" else x)
        return inner.finish(script.prover.scalar)

    return script.have(compare(term, "==", _in_components(term)), shown)


def by_components(prover: Prover, sequent: Sequent) -> Proved | None:
    script, goal = Script(prover, sequent), sequent.goal
    if _is_vector_equation(goal):
        is_shown = script.apply("equal-components", prover.fully, x=goal.args[0], y=goal.args[1])
        return script.finish(prover.scalar) if is_shown else None
    subjects = _subjects(sequent)
    for term in _pending(sequent, subjects):
        _add_definition(script, term)
    known = (term for subject in subjects for term in _whole_vectors(subject))
    changes = {x: _in_components(x) for x in known if script.sequent.has(compare(x, "==", _in_components(x)))}
    for fact in subjects[1:]:
        if fact.op in RELATIONS and rewritten(fact, changes) is not fact:
            script.rewrite(changes, fact)
    return script.finish() if changes and script.rewrite(changes) else None
