"""Brings the sums and products of a goal to common ranges, by shifting, reversing, splitting and taking out terms.

That is all there is to telescoping and to Abel's summation."""

from collections.abc import Callable, Iterator
from functools import partial

from lemmacheck.verify.search.theories.functionals.functional import (
    PLACE,
    POINT,
    Functional,
    body_of,
    moved,
    outermost,
)
from lemmacheck.verify.search.theories.functionals.lifting import at_a_point, lift, wholes_in
from lemmacheck.verify.search.theories.general import specialise_all
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import distance, is_ranged, offset_of, ranged, ranged_in
from lemmacheck.verify.trusted.theories.definedness import is_explicit
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, bind, opened, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, subterms

_MOST_PASSES, _MOST_TERMS = 14, 10
Change = Callable[[Script, Term], Term | None]  # adds that a term equals the one that it returns


def space_of(term: Term) -> str:
    return "number" if term.sort == REAL else term.sort.kind


def _by(script: Script, name: str, term: Term, **more: Term) -> bool:
    row = f"{name}/{space_of(term)}" if term.op == "sum" else name
    return script.apply(
        row, script.prover.by_parameters, **{"f": term.args[0], "a": term.args[1], "b": term.args[2], **more}
    )


def _with_ends(sequent: Sequent, term: Term, lower: Term, upper: Term) -> Term:
    return make(term.op, term.args[0], sequent.normal(lower), sequent.normal(upper))


def _shortened(sequent: Sequent, term: Term, *, is_last: bool) -> Term:
    function, lower, upper = term.args
    ends = (lower, minus(upper, 1)) if is_last else (total([lower, 1]), upper)
    parts = _with_ends(sequent, term, *ends), at(function, upper if is_last else lower)
    return total(parts) if term.op == "sum" else times(*parts)


def shortened(script: Script, term: Term, *, is_last: bool = True) -> Term | None:
    row = ("last-" if is_last else "first-") + ("term" if term.op == "sum" else "factor")
    return _shortened(script.sequent, term, is_last=is_last) if _by(script, row, term) else None


def _lengthened(script: Script, term: Term, *, is_last: bool) -> Term | None:
    function, lower, upper = term.args
    longer = _with_ends(script.sequent, term, *((lower, total([upper, 1])) if is_last else (minus(lower, 1), upper)))
    if term.op != "sum" or not shortened(script, longer, is_last=is_last):
        return None
    return minus(longer, at(function, longer.args[2 if is_last else 1]))


def _written_out(script: Script, term: Term) -> Term | None:
    """A range of a few terms, or of none."""
    if (length := distance(script.sequent, *term.args[1:])) is None or length >= _MOST_TERMS:
        return None
    if length >= 0:
        return shortened(script, term)
    if term.op == "product":
        return ONE if _by(script, "empty-product", term) else None
    return zero_of(term.sort) if _by(script, "empty-sum", term) else None


def short_range(prover: Prover, sequent: Sequent, term: Term) -> tuple[Proved, Sequent] | None:
    """The value of a sum or a product of at most one term."""
    script = Script(prover, sequent)
    if not is_ranged(term) or term.sort != REAL or (length := distance(sequent, *term.args[1:])) is None or length > 0:
        return None
    if (rest := _written_out(script, term)) and length == 0:
        _written_out(script, ranged_in(rest)[0])
    return script.progress


def _pieces(sequent: Sequent, term: Term) -> list[Term]:
    return [part for part in ranged_in(sequent.normal(term)) if part.args[1:] == (*map(sequent.normal, term.args[1:]),)]


def _shifted(script: Script, term: Term) -> Term | None:
    """With the index at which its first sequence is looked at as the new index."""
    sequent, (_, lower, upper) = script.sequent, term.args
    offsets = {offset_of(sequent, body_of(piece)) for piece in _pieces(sequent, term)} - {None}
    if term.op != "sum" or offsets <= {(1, ZERO)}:
        return None
    if len(offsets) > 1:
        return None if (normal := sequent.normal(term)) is term else normal
    sign, c = offsets.pop() or (1, ZERO)
    place = minus(POINT, c) if sign > 0 else minus(c, POINT)
    ends = (total([lower, c]), total([upper, c])) if sign > 0 else (minus(c, upper), minus(c, lower))
    if not _by(script, "shift-sum" if sign > 0 else "reverse-sum", term, c=c):
        return None
    return ranged("sum", moved(body_of(term), place), *map(sequent.normal, ends))


def _are_related(first: Term, second: Term) -> bool:
    sequences = [{x for x in each.args[0].free if x.inputs or x.sort.sizes} for each in (first, second)]
    return first.args[0] is second.args[0] or not sequences[0].isdisjoint(sequences[1])


def _overhangs(sequent: Sequent, term: Term, others: list[Term]) -> Iterator[tuple[int, bool]]:
    """By how many terms it reaches beyond each of those whose ends are near its own, and whether at its upper end."""
    for other in others:
        early, late = (distance(sequent, a, b) for a, b in zip(term.args[1:], other.args[1:], strict=True))
        if early is not None and late is not None and max(abs(early), abs(late)) <= _MOST_TERMS:
            yield from ((-late, True), (early, False))


def _to_common_part(script: Script, term: Term, others: list[Term]) -> Term | None:
    ends = dict.fromkeys(is_last for extra, is_last in _overhangs(script.sequent, term, others) if extra > 0)
    return next(filter(None, (shortened(script, term, is_last=is_last) for is_last in ends)), None)


def _to_union(script: Script, term: Term, others: list[Term]) -> Term | None:
    """For ranges that may be empty, and so cannot be shortened."""
    ends = dict.fromkeys(is_last for extra, is_last in _overhangs(script.sequent, term, others) if extra < 0)
    return next(filter(None, (_lengthened(script, term, is_last=is_last) for is_last in ends)), None)


def _split(script: Script, term: Term, others: list[Term]) -> Term | None:
    """At an end of a related sum that lies inside its range."""
    sequent, (_, lower, upper) = script.sequent, term.args
    related = (other for other in others if term.op == "sum" and _are_related(term, other))
    for cut in dict.fromkeys(sequent.normal(c) for x in related for c in (x.args[2], minus(x.args[1], 1))):
        is_far = distance(sequent, lower, cut) is None and distance(sequent, cut, upper) is None
        if is_far and _by(script, "split-sum", term, c=cut):
            return total([_with_ends(sequent, term, lower, cut), _with_ends(sequent, term, total([cut, 1]), upper)])
    return None


def _tests_of_the_index(sequent: Sequent, body: Term) -> Iterator[tuple[Term, Term]]:
    """Each comparison of the index with a fixed term, and that term."""
    for part in outermost(body):
        if part.op in RELATIONS and PLACE in part.free and part.args[0].sort == REAL:
            values = (sequent.normal(total([POINT, minus(*sides)])) for sides in (part.args, part.args[::-1]))
            yield from ((part, value) for value in values if PLACE not in value.free)


def _decided(sequent: Sequent, body: Term, test: Term, place: Term) -> Term:
    """With the test as it comes out at that place."""
    body = rewritten(body, {test: sequent.normal(moved(test, place))})
    for part in outermost(body):
        if part.op == "piecewise" and len(part.args) == 3 and not part.args[1].args:
            return rewritten(body, {part: part.args[0 if part.args[1].op == "and" else 2]})
    return body


def _unrestricted_form(sequent: Sequent, term: Term) -> tuple[Term, Term, Term] | None:
    """For a sum whose body tests its index: a form without that test, the test and the place where it changes."""
    body, (_, lower, upper) = body_of(term), term.args
    for test, c in _tests_of_the_index(sequent, body) if term.op == "sum" and term.sort == REAL else ():
        before, there, after = (_decided(sequent, body, test, total([c, step])) for step in (-1, 0, 1))
        if before is after:
            return total([ranged("sum", after, lower, upper), moved(minus(there, after), c)]), test, c
        cut = sequent.normal(c if there is before else minus(c, 1))
        return total([ranged("sum", before, lower, cut), ranged("sum", after, total([cut, 1]), upper)]), test, cut
    return None


def _unrestricted(script: Script, term: Term) -> Term | None:
    if (found := _unrestricted_form(script.sequent, term)) is None:
        return None
    (new, test, c), routinely = found, script.prover.routinely
    parts = [part for part in (new.args if new.op == "add" else (new,)) if part.op == "sum"]
    if "<" not in test.op:
        is_shown = script.apply(
            "one-exception", f=term.args[0], g=parts[0].args[0], a=term.args[1], b=term.args[2], c=c
        )
    else:
        gaps = ((Functional("sum", "sum", x.args[1:]), minus(body_of(term), body_of(x))) for x in parts)
        is_shown = _by(script, "split-sum", term, c=c) and all(lift(script, *gap, "==", routinely) for gap in gaps)
    return new if is_shown and script.have(compare(term, "==", new), script.prover.scalar) else None


def _changed_inside(script: Script, term: Term, form: Callable[[Term], Term | None]) -> Term | None:
    """A sum with the sums in its body in another form, which `by_ranges` shows at each index."""
    if term.op != "sum":
        return None
    x, (body,) = opened(term.args[0])
    changes = {part: new for part in ranged_in(body) if x in part.free and (new := form(part))}
    if not changes:
        return None
    function = bind(x, rewritten(body, changes))
    gap, functional = minus(body_of(term), at(function, POINT)), Functional("sum", "sum", term.args[1:])
    is_shown = lift(script, functional, gap, "==", at_a_point(script.prover, partial(by_ranges, script.prover)))
    return make("sum", function, *term.args[1:]) if is_shown else None


def _subjects(sequent: Sequent) -> list[Term]:
    """The facts that are about the sequences of the goal, and have sums or products. Mere signs are left out."""
    facts = [fact for fact in sequent.facts if fact.op in (*RELATIONS, "or") and ranged_in(fact)]
    is_sign = [fact.op != "==" and any(side is ZERO for side in fact.args) for fact in facts]
    return [
        x for x, skipped in zip(facts, is_sign, strict=True) if not (skipped or x.free.isdisjoint(sequent.goal.free))
    ]


def replace_all(script: Script, changes: dict[Term, Term], before: Sequent) -> bool:
    """In the goal and in the facts of `before`. The old facts, and those added since, are set aside."""
    helpers = script.sequent.facts[len(before.facts) :]
    old = [fact for fact in before.facts if fact.op in (*RELATIONS, "or") and rewritten(fact, changes) is not fact]
    if not (all(script.rewrite(changes, fact) for fact in old) and script.rewrite(changes)):
        return False
    new = {rewritten(fact, changes) for fact in old}
    return script.add(Without(tuple(fact for fact in (*old, *helpers) if fact not in new)))


def _steps(sequent: Sequent, terms: list[Term]) -> Iterator[Change]:
    def inner_form(part: Term) -> Term | None:
        if part.op == "sum" and (found := _unrestricted_form(sequent, part)):
            return found[0]
        is_longer = any((distance(sequent, other.args[2], part.args[2]) or 0) > 0 for other in terms)
        return _shortened(sequent, part, is_last=True) if is_longer and part.op in ("sum", "product") else None

    yield _unrestricted
    yield _written_out
    yield _shifted
    yield lambda script, term: _to_common_part(script, term, terms)
    yield lambda script, term: _to_union(script, term, terms)
    yield lambda script, term: _changed_inside(script, term, inner_form)
    yield lambda script, term: _split(script, term, terms)


def _terms_of(sequent: Sequent) -> list[Term]:
    found = ranged_in(sequent.goal, *_subjects(sequent))
    return [term for term in found if term.op == "sum" or (term.op == "product" and term.sort == REAL)]


def align(script: Script) -> bool:
    """Whether anything changed."""
    start = script.sequent
    for _ in range(_MOST_PASSES):
        before, terms = script.sequent, _terms_of(script.sequent)
        for step in _steps(before, terms):
            trial = Script(script.prover, before)
            changes = {term: new for term in terms if (new := step(trial, term))}
            if changes and replace_all(trial, changes, before):
                script.follow(trial.progress)
                break
        else:
            break
        if not script.sequent.goal.args:
            break
    return script.sequent is not start


def _ranges_of(sequent: Sequent) -> set[tuple[Term, ...]]:
    is_due = sequent.goal.op in (*RELATIONS, "or") and ranged_in(sequent.goal)
    return {tuple(map(sequent.normal, term.args[1:])) for term in _terms_of(sequent)} if is_due else set()


def has_unlike_ranges(sequent: Sequent) -> bool:
    found = _ranges_of(sequent)
    is_restricted = bool(found) and any(x.op == "piecewise" and x.loose for x in subterms(sequent.goal))
    return len(found) > 1 or is_restricted or any(distance(sequent, *ends) in (-1, 0) for ends in found)


def is_explicit_goal(sequent: Sequent) -> bool:
    """Whether the scalar prover can see into all its sums, once their fixed factors are taken out."""
    terms = wholes_in(sequent.goal) if sequent.goal.op in RELATIONS else []
    explicit = [term for term in terms if term.op == "sum" and is_explicit(term)]
    return bool(explicit) and len(explicit) == len(terms)


def has_one_range(sequent: Sequent) -> bool:
    return bool(_ranges_of(sequent)) and not has_unlike_ranges(sequent)


def by_ranges(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    if any(fact.op == "forall" and any(map(is_ranged, subterms(fact))) for fact in sequent.facts):
        specialise_all(script, [sequent.normal(sequent.goal)])
    return script.finish() if align(script) else None
