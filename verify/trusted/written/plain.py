"""A written term without what only serves its printing. The theories read this form alone."""

from functools import reduce
from weakref import WeakKeyDictionary

from lemmacheck.verify.trusted.written.operations import OO, all_of, any_of, compare, make, minus, negate
from lemmacheck.verify.trusted.written.tree import INFINITY, TWO, Binding, SortError, Term, subterms

_done: WeakKeyDictionary[Term, Term | None] = WeakKeyDictionary()  # None for a term that is plain already


def _compared(left: Term, relation: str, right: Term) -> Term:
    if relation in (">", ">="):
        return _compared(right, relation.replace(">", "<"), left)
    if INFINITY not in (left.sort, right.sort):
        return compare(left, relation, right)
    if left.sort == right.sort:
        raise SortError("two infinities are compared")
    holds = relation == "!=" or (relation != "==" and (right is OO or (left.sort == INFINITY and left is not OO)))
    term, infinity = (right, left) if left.sort == INFINITY else (left, right)
    if term.op in ("sup", "inf"):
        # An example takes real(sup) to be false if the values are unbounded. That would be wrong of sup > -oo.
        is_its_side = (infinity is OO) == (term.op == "sup")
        term = term if is_its_side and (relation in ("==", "!=") or holds == (relation == "<")) else make("neg", term)
    defined = make("real", term)
    return defined if holds else negate(defined)


def _converted(term: Term, args: list[Term]) -> Term:
    match term.op:
        case "shown":
            return args[0]
        case "lambda":
            return make("lambda", *args, value=Binding(term.value.sort))
        case "chain":
            return all_of(*map(_compared, args, term.value, args[1:]))
        case "in":
            lower, upper = ("<" if is_open else "<=" for is_open in term.value)
            return all_of(_compared(args[1], lower, args[0]), _compared(args[0], upper, args[2]))
        case "and" | "or":
            return (all_of if term.op == "and" else any_of)(*args)
        case "not":
            return negate(args[0])
        case "neg" if args[0].op == "neg":
            return args[0].args[0]
        case "min" | "max":
            return reduce(lambda left, right: make(term.op, left, right), args)
        case "P":
            return make("E", make("indicator", *args))
        case "Var":
            return minus(make("E", make("pow", *args, TWO)), make("pow", make("E", *args), TWO))
    return term if tuple(args) == term.args else make(term.op, *args, value=term.value)


def plain(term: Term) -> Term:
    """Definitions are expanded, chains are split, `not` is pushed inwards, and bound variables lose their names."""

    def meant(part: Term) -> tuple[Term, ...]:
        return part.args[:1] if part.op == "shown" else part.args

    for part in subterms(term, into=lambda part: () if part in _done else meant(part)):
        if part not in _done:
            result = _converted(part, [_done[arg] or arg for arg in meant(part)])
            _done[part] = None if result is part else result
    return _done[term] or term
