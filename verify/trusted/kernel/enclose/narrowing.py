"""What facts say about the ranges of their variables and subterms."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from flint import fmpq

from lemmacheck.numerics.certified import enclosures
from lemmacheck.numerics.certified.interval import NONNEGATIVES, NONPOSITIVES, ORIGIN, UNIT, Empty, Interval
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.enclose.linear_facts import RANGES
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import Expr, variable

_RESULT = variable("y")
_MOST_ROUNDS = 12


def ranges_from(facts: Sequence[Expr]) -> dict[Expr, Interval]:
    """With a round for each variable, since a bound moves one link a round along 0 <= z <= y <= x <= 1."""
    variables = frozenset[Expr]().union(*(fact.free for fact in facts))
    return narrow(sorted(facts, key=lambda fact: fact.size), {}, rounds=min(max(3, len(variables)), _MOST_ROUNDS))


def narrow(facts: Iterable[Expr], start: Mapping[Expr, Interval], rounds: int) -> dict[Expr, Interval]:
    """Ranges that hold wherever those at the start do and all the facts are true. May raise Empty."""
    known = dict(start)
    for _ in range(rounds):
        evaluator = Evaluator(known)
        progress = [_assume(fact, evaluator, known) for fact in facts]
        if not any(progress):
            break
    return known


def _assume(fact: Expr, evaluator: Evaluator, known: dict[Expr, Interval]) -> bool:
    if not evaluator.may_hold(fact):
        raise Empty
    if fact.op == "or":
        possible = [part for part in fact.args if evaluator.may_hold(part)]
        return len(possible) == 1 and _assume(possible[0], evaluator, known)
    if fact.op == "and":
        return sum(_assume(part, evaluator, known) for part in fact.args) > 0
    if fact.op in ("fractional", "singular"):
        return False
    value = evaluator.enclose(fact.args[0])
    target = RANGES.get(fact.op) or (value.integers() if fact.op == "integer" else value.without_zero())
    pending, visited, progress = [(fact.args[0], target)], set(), False
    while pending:
        term, target = pending.pop()
        value = evaluator.enclose(term)
        if is_news := bool(term.free) and not value.within(target):
            known[term] = value = value & target
            evaluator.restrict(term, value)
            progress = True
        if term not in visited and (is_news or (term in known and _may_pass_on_a_bound(term, evaluator))):
            visited.add(term)
            pending += _arguments(term, value, evaluator)
    return progress


def _may_pass_on_a_bound(term: Expr, evaluator: Evaluator) -> bool:
    """The term's own range is no news, but one of its variables may have gained an end that another lacks."""
    return len(term.free) > 1 and not all(evaluator.enclose(x).is_bounded for x in term.free)


def _all_but_each(values: list[Interval], op: str) -> Iterator[Interval]:
    combine, neutral = (Interval.__add__, ORIGIN) if op == "add" else (Interval.__mul__, UNIT)
    if len(values) == 2:
        return reversed(values)
    before = accumulate(values[:-1], combine, initial=neutral)
    after = list(accumulate(reversed(values[1:]), combine, initial=neutral))
    return map(combine, before, reversed(after))


def _with_size(size: Interval, value: Interval) -> Interval:
    if value.lo >= 0:
        return size
    return -size if value.hi <= 0 else size | -size


def _arguments(term: Expr, result: Interval, evaluator: Evaluator) -> list[tuple[Expr, Interval]]:
    """Ranges for a term's arguments, given its own."""
    op, args = term.op, term.args
    entry = FUNCTIONS.get(op)
    if entry and entry.inverse:
        return [(args[0], Evaluator({_RESULT: result}).enclose(entry.inverse(_RESULT)))]
    if op == "neg":
        return [(args[0], -result)]
    if op in ("max", "min"):
        return [(arg, result + (NONPOSITIVES if op == "max" else NONNEGATIVES)) for arg in args]
    if op not in ("add", "mul", "div", "pow", "abs"):
        return []
    values = [evaluator.enclose(arg) for arg in args]
    nonzero = 0 not in result.signs
    if op == "add":
        return [(arg, result - rest) for arg, rest in zip(args, _all_but_each(values, op), strict=True) if arg.free]
    if op == "mul":
        pairs = zip(args, _all_but_each(values, op), strict=True)
        return [(arg, result / rest) for arg, rest in pairs if arg.free and (nonzero or 0 not in rest.signs)]
    if op == "div":
        divisor = [(args[1], values[0] / result)] if nonzero or 0 not in values[0].signs else []
        return [(args[0], result * values[1]), *divisor]
    if op == "abs":
        return [(args[0], _with_size(result, values[0]))]
    if args[1].op != "num" or args[1].value <= 0:
        return []
    exponent: fmpq = args[1].value
    size = enclosures.sqrt(result) if exponent == 2 else enclosures.power(abs(result), Interval.of(1 / exponent))
    return [(args[0], _with_size(size, result if exponent.p % 2 or exponent.q > 1 else values[0]))]
