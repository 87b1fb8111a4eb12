"""What a claim takes to exist by writing it: a mean of general random names, and a supremum, an integral or a series of
an arbitrary function."""

from collections.abc import Collection, Iterator, Sequence

from lemmacheck.verify.trusted.theories.definedness import is_about_existence, may_not_exist, range_of
from lemmacheck.verify.trusted.written.binding import at, for_all, fresh, opened
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, any_of, conjuncts, make, negate
from lemmacheck.verify.trusted.written.tree import Symbol, Term, subterms, variable


def _is_general(term: Term, lawful: Collection[Symbol]) -> bool:
    if term.op in ("E", "conditional"):
        names = [part for part in subterms(term.args[0]) if isinstance(part.value, Symbol) and part.random]
        return any(part.value not in lawful for part in names)
    if term.op not in ("sup", "inf", "integral", "sum") or not may_not_exist(term):
        return False
    x, bodies = opened(*term.args[: 2 if term.op in ("sup", "inf") else 1])
    return any(part.op == "apply" and x in part.free for part in subterms(*bodies))


def _written_in(term: Term, lawful: Collection[Symbol], op: str) -> Iterator[Term]:
    if not any(symbol.random or symbol.inputs for symbol in term.free):
        return
    inner = term.args
    if term.op == "piecewise":
        value, test, *rest = term.args
        otherwise, inner = make(term.op, *rest) if rest[1:] else rest[0], (test,)
        for branch, unless in ((value, negate(test)), (otherwise, test)):
            found = _written_in(branch, lawful, op)
            yield from (each if test.random else make("or", unless, each) for each in found)
    elif term.op == "or":
        # In "c > 0 implies ..." the rest is written only for c > 0.
        written = {arg: list(_written_in(arg, lawful, op)) for arg in term.args}
        others, inner = [arg for arg in term.args if not (arg.random or written[arg])], ()
        yield from (any_of(each, *others) for found in written.values() for each in found)
    elif term.op in ("diff", "grad", "limit", "sequence_limit"):
        # These look only near their place, however near. No other value can be named at which the body has to exist.
        (function, place), inner = term.args, term.args[1:]
        x, (body,) = opened(function)
        yield from (each for each in _written_in(body, lawful, op) if x not in each.free)
        if term.op in ("diff", "grad") and not place.random:
            inner = (*inner, at(function, place))
    elif functions := [arg for arg in term.args if arg.op == "lambda"]:
        x, bodies = opened(*functions, avoiding=term.free)
        is_ranged = term.op in ("sum", "product", "maximum", "minimum", "integral", "rootof")
        guard = bodies[0] if bodies[1:] else range_of(term, variable(x)) if is_ranged else TRUE
        if term.op == "independent":
            guard = make("integer", variable(x))
        inner = term.args[len(functions) :]
        if found_inside := list(_written_in(bodies[-1], lawful, op)):
            yield for_all(x, guard, all_of(*found_inside))
    for arg in inner:
        yield from _written_in(arg, lawful, op)
    if _is_general(term, lawful):
        yield make(op, term)


def taken_to_exist(givens: Sequence[Term], others: Sequence[Term], op: str = "finite") -> tuple[Term, ...]:
    """Further givens. Each says with `op` that one such term exists, wherever these plain conditions write it."""
    lawful = {part.args[0].value for part in subterms(*givens) if part.op == "law"}
    return conjuncts(*(found for formula in (*givens, *others) for found in _written_in(formula, lawful, op)))


def doubts_existence(givens: Sequence[Term], links: Sequence[Term]) -> bool:
    """Whether a claim asks if something is finite, or has a given that leaves that open. It takes nothing to exist."""
    unsure = (part for part in subterms(*givens) if part.op in ("not", "or", "indicator", "piecewise"))
    return any(map(is_about_existence, subterms(*links, *unsure)))


def existing_terms(givens: Sequence[Term]) -> Iterator[Term]:
    """What the givens take to exist, to be shown to a reader. A term under a quantifier is given at a new variable."""
    for given in givens:
        if given.op == "finite":
            yield given.args[0]
        elif given.op in ("and", "or"):
            yield from existing_terms(given.args)
        elif given.op == "forall":
            yield from existing_terms([at(given.args[1], variable(fresh("i", given.free, given.args[1].value.sort)))])
