"""From conditions as a claim means them, in which a term may be undefined, to the total reading.

`necessary` weakens a given, and `sufficient` strengthens what is to be shown. Where a term is defined, the two readings
give it the same value.
"""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.written.binding import at, bind, for_all, opened, rebuilt, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.operations import (
    FALSE,
    OO,
    RELATIONS,
    TRUE,
    all_of,
    any_of,
    compare,
    conjuncts,
    make,
    negate,
)
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import (
    CONDITION,
    FUNCTION,
    INFINITY,
    INTEGER,
    MEANS,
    ONE,
    REAL,
    TWO,
    ZERO,
    Symbol,
    Term,
    subterms,
    symbols_of,
    variable,
)

Known = frozenset[Term]  # conditions that hold where a term stands, and so need not be asked for
POINTWISE = frozenset(
    {*FUNCTIONS, *RELATIONS, "num", "bound", "pi", "e", "oo", "add", "neg", "mul", "piecewise", "indicator", "network"}
    | {"and", "or", "not", "integer"}
)
_CONNECTIVES = ("and", "or", "not")
_RANGED = ("sum", "product", "maximum", "minimum", "integral")
_LOCAL = ("diff", "grad", "limit", "sequence_limit", "rootof")


def is_pointwise(term: Term) -> bool:
    """Whether its outermost operation is one of the kernel's, on numbers."""
    return term.op in POINTWISE and not any(part.sort.sizes for part in (term, *term.args))


def _moving_arguments(term: Term) -> tuple[Term, ...]:
    return term.args if term.loose or term.op == "lambda" else ()


@lru_cache(maxsize=4096)
def is_explicit(term: Term) -> bool:
    """Whether it is a binder whose variable passes only through the kernel's own operations."""
    if term.op not in (*kernel.BINDERS, "limit", "sequence_limit") or term.sort != REAL:
        return False
    moving = subterms(term.args[0].args[0], into=_moving_arguments)
    return all(is_pointwise(part) or part.op in (*kernel.BINDERS, "lambda") for part in moving if part.loose)


def is_whole(term: Term, known: Collection[Term]) -> bool:
    if term.op in ("add", "neg", "mul", "abs", "min", "max") and all(is_whole(arg, known) for arg in term.args):
        return True
    if term.op == "num":
        return bool(term.value.q == 1)
    return term.op in ("floor", "ceil", "indicator") or make("integer", term) in known


def range_of(term: Term, x: Term) -> Term:
    """That x is one of the places over which a sum, a product, a maximum, an integral or a `rootof` runs."""
    (lower, upper), is_continuous = term.args[1:], term.op in ("integral", "rootof")

    def below(a: Term, b: Term) -> Term:
        if INFINITY in (a.sort, b.sort):
            return TRUE if b is OO or (a.sort == INFINITY and a is not OO) else FALSE
        return compare(a, "<" if is_continuous else "<=", b)

    forwards = all_of(below(lower, x), below(x, upper))
    if is_continuous:
        return any_of(forwards, all_of(below(upper, x), below(x, lower)))
    return all_of(make("integer", x), forwards)


def may_not_exist(term: Term) -> bool:
    is_endless = term.op in ("sum", "product") and any(end.sort == INFINITY for end in term.args[1:])
    return is_endless or term.op in ("E", "conditional", "sup", "inf", "integral", *_LOCAL)


def is_about_existence(condition: Term) -> bool:
    """Whether it says that a sum, a mean or the like is finite. Unlike a term that is merely undefined, one that is
    infinite gives such a condition, and its opposite, a meaning."""
    return condition.op == "real" and any(map(may_not_exist, subterms(condition)))


def _domain(term: Term) -> Term:
    """Of a function of the kernel's table, at these arguments."""
    names = [Symbol(f"x{k}") for k in range(len(term.args))]
    numerals = [normaliser().normal(arg) if not arg.free else arg for arg in term.args]
    inputs = [
        kernel.number(arg.value) if arg.op == "num" else kernel.variable(name.name)
        for arg, name in zip(numerals, names, strict=True)
    ]
    return substitute(plain(lifted(FUNCTIONS[term.op].domain(*inputs))), dict(zip(names, term.args, strict=True)))


def _own_conditions(term: Term) -> Iterator[Term]:
    """Exactly what the outermost operation asks of its arguments, apart from existence."""
    op, args = term.op, term.args
    if op in FUNCTIONS and term.sort == REAL:
        yield _domain(term)
    elif op == "div":
        yield compare(args[1], "!=", 0)
    elif op == "pow":
        yield make("integer", args[1])
        yield any_of(compare(0, "<=", args[1]), compare(make("det", args[0]), "!=", 0))
    elif op == "inverse":
        yield compare(make("det", *args), "!=", 0)
    elif op in ("lambda_min", "lambda_max"):
        yield make("symmetric", *args)
    elif op == "index":
        for place, size in zip(args[1:], args[0].sort.sizes, strict=True):
            yield all_of(make("integer", place), compare(ONE, "<=", place), compare(place, "<=", size))
    elif op == "apply":
        yield from (make("integer", arg) for arg, sort in zip(args, term.value.inputs, strict=True) if sort == INTEGER)
    elif op in _RANGED and op != "integral":
        yield from (make("integer", end) for end in args[1:] if end.sort == REAL)
        if op in ("maximum", "minimum"):
            yield compare(args[1], "<=", args[2])


def _pruned(condition: Term, known: Known) -> Term:
    if condition.op in ("and", "or"):
        return (all_of if condition.op == "and" else any_of)(*(_pruned(part, known) for part in condition.args))
    if condition in known or (condition.op == "integer" and is_whole(condition.args[0], known)):
        return TRUE
    is_numeric = condition.op in RELATIONS and not condition.free
    return normaliser().normal(condition) if is_numeric else condition


def _everywhere(x: Symbol, guard: Term, body: Term) -> Term:
    return TRUE if body is TRUE else for_all(x, guard, body)


def _exact(condition: Term) -> Term:
    """For a condition that picks out a set, which may be neither weakened nor strengthened."""
    found = necessary(condition)
    require(found is sufficient(condition), "it is not clear where a set's condition is defined")
    return found


@lru_cache(maxsize=16384)
def total(term: Term) -> Term:
    """A term of the total reading that has the same value wherever this one is defined."""
    require(term.op != "finite" and not is_about_existence(term), "a term asks whether another one is finite")
    if term.op == "real":
        return TRUE
    if term.op in ("sup", "inf", "forall"):
        x, (guard, body) = opened(*term.args)
        return make(term.op, bind(x, _exact(guard)), bind(x, (_exact if term.op == "forall" else total)(body)))
    if term.op == "lambda":
        x, (body,) = opened(term)
        return bind(x, total(body))
    return rebuilt(term, [total(arg) for arg in term.args])


class _Aim(NamedTuple):
    is_enough: bool  # whether the translation is to be sufficient, or else necessary
    known: Known
    # A mean's body is defined almost surely. That may be said with a random condition, except among random
    # alternatives (where it would be too weak to suffice) and for uncountably many means (where it is too strong).
    is_by_outcome: bool = False

    def where(self, guard: Term, x: Symbol | None = None) -> "_Aim":
        """Inside a guard, which may be that of a binder of x."""
        tests = conjuncts(guard)
        is_uncountable = x is not None and (x.sort != REAL or _is_integer(variable(x)) not in tests)
        is_by_outcome = self.is_by_outcome or (guard.random if self.is_enough else is_uncountable)
        return _Aim(self.is_enough, self.known | {test for test in tests if not test.random}, is_by_outcome)

    def opened(self, *functions: Term, beside: Term = TRUE) -> tuple[Symbol, list[Term]]:
        return opened(*functions, avoiding=symbols_of(beside, *self.known))


def _within(term: Term, function: Term, guard: Callable[[Term], Term], aim: _Aim) -> Term:
    x, (body,) = aim.opened(function, beside=term)
    where = guard(variable(x))
    return _everywhere(x, where, _defined(body, aim.where(where, x)))


def _is_integer(x: Term) -> Term:
    return make("integer", x)


def _almost_surely(term: Term, aim: _Aim) -> Term:
    """That the arguments of a mean, a law or an `independent` are defined."""
    inner = aim._replace(is_by_outcome=False)
    parts = (
        _within(term, arg, _is_integer, inner) if arg.sort == FUNCTION else _defined(arg, inner) for arg in term.args
    )
    found = all_of(*parts)
    if not (aim.is_by_outcome and found.random):
        return found
    return compare(make("E", make("indicator", negate(found))), "==", 0) if aim.is_enough else TRUE


def _unseen(term: Term) -> list[Term]:
    """The outermost parts of a closed term that are not the kernel's operations."""
    return [part for arg in term.args for part in _unseen(arg)] if is_pointwise(term) else [term]


def _decided(condition: Term, aim: _Aim) -> Term:
    """That a condition inside a term is true or false."""
    atoms = subterms(condition, into=lambda part: part.args if part.op in _CONNECTIVES else ())
    values = (arg for atom in atoms if atom.op not in _CONNECTIVES for arg in atom.args)
    if not aim.is_enough or all(_defined(value, aim) is TRUE for value in values):
        return TRUE
    if condition.op in RELATIONS:
        return all_of(*(_defined(side, aim) for side in condition.args))
    return _translated(make("or", condition, negate(condition)), aim)


@lru_cache(maxsize=16384)
def _defined(term: Term, aim: _Aim) -> Term:
    op, args = term.op, term.args
    if term.sort == CONDITION:
        return _decided(term, aim)
    if term.sort == FUNCTION:
        return _within(term, term, lambda _: TRUE, aim) if aim.is_enough else TRUE
    if op in ("vector", "network") and not aim.is_enough:
        # Written out for the kernel, as a lemma may have been, these drop a component or an input that is not needed.
        return TRUE
    if op == "piecewise":
        value, test, *rest = args
        branches = (value, total(test)), (make(op, *rest) if rest[1:] else rest[0], negate(total(test)))
        each = (any_of(negate(chosen), _defined(branch, aim.where(chosen))) for branch, chosen in branches)
        return all_of(_decided(test, aim), *each)
    outer = () if op in ("sup", "inf") else args[1:] if op in (*_RANGED, *_LOCAL) else args
    parts = [_almost_surely(term, aim)] if op in MEANS else [_defined(arg, aim) for arg in outer]
    parts += [_translated(condition, aim) for condition in _own_conditions(term)]
    if aim.is_enough and op == "norm" and args[1] is not OO:
        parts.append(_pruned(compare(ZERO, "<", total(args[1])), aim.known))
    if aim.is_enough and (op == "network" or (may_not_exist(term) and is_explicit(term))):
        # The kernel judges these itself, but sees only the values of the parts that do not hold the variable.
        fixed = (part for part in subterms(*args, into=_moving_arguments) if not part.loose and part.op != "lambda")
        unseen = (_defined(part, aim) for each in fixed for part in _unseen(each))
        return all_of(*parts, *unseen, make("real", total(term)))
    if op in ("sup", "inf"):
        parts.append(_within(term, args[1], lambda x: at(total(term).args[0], x), aim))
    elif op in _RANGED and (aim.is_enough or op != "integral"):
        parts.append(_within(term, args[0], lambda x: range_of(total(term), x), aim))
    elif op in _LOCAL and aim.is_enough:
        everywhere = _within(term, args[0], _is_integer if op == "sequence_limit" else lambda _: TRUE, aim)
        is_plain_limit = op in ("limit", "sequence_limit") and total(term) is term and not term.random
        if is_plain_limit and any(part.op == "finite" for part in subterms(everywhere)):
            # A mean under a limit has to exist only near the place, and `Converges` chooses how near.
            return all_of(*parts, make("real", term))
        parts.append(everywhere)
    return all_of(*parts, _pruned(make("finite", total(term)), aim.known) if may_not_exist(term) else TRUE)


def size_of(value: Term) -> Term:
    """Its absolute value, or its Euclidean or Frobenius norm."""
    if value.sort.kind == "vector":
        return make("norm", value, TWO)
    return make("frobenius" if value.sort.sizes else "abs", value)


def _exists_absolutely(term: Term) -> Term:
    """What `finite` says among a claim's givens."""
    if term.op not in ("sum", "integral"):
        return make("finite", term)
    x, (body,) = opened(term.args[0])
    return all_of(make("finite", term), make("finite", make(term.op, bind(x, size_of(body)), *term.args[1:])))


def _translated(condition: Term, aim: _Aim) -> Term:
    op, args = condition.op, condition.args
    if op == "and":
        return all_of(*(_translated(part, aim) for part in args))
    if op == "or":
        parts = [_translated(part, aim) for part in args]
        if aim.is_enough and sum(part.random for part in parts) > 1:
            parts = [_translated(part, aim._replace(is_by_outcome=True)) for part in args]
        return any_of(*parts)
    atom = args[0] if op == "not" else condition
    if atom.op == "forall":
        x, (guard, body) = aim.opened(*atom.args)
        if op == "not":
            example = _translated(all_of(guard, negate(body)), aim._replace(is_by_outcome=True))
            return negate(for_all(x, example, FALSE))
        where = _translated(guard, _Aim(not aim.is_enough, aim.known, is_by_outcome=True))
        return _everywhere(x, where, _translated(body, aim.where(where, x)))
    if atom.op == "finite":
        require(atom is condition, "a claim cannot say that something fails to exist")
        return all_of(_defined(*args, aim) if aim.is_enough else TRUE, _exists_absolutely(total(*args)))
    if is_about_existence(atom):
        return _defined(*args, aim) if atom is condition else FALSE if aim.is_enough else TRUE
    defined = [_almost_surely(atom, aim)] if atom.op in MEANS else [_defined(arg, aim) for arg in atom.args]
    return all_of(*defined, _pruned(total(atom) if atom is condition else negate(total(atom)), aim.known))


def necessary(condition: Term, known: Known = frozenset()) -> Term:
    """It holds in the total reading wherever the plain condition is true."""
    return _translated(condition, _Aim(False, known))


def sufficient(condition: Term, known: Known = frozenset()) -> Term:
    """Wherever it holds in the total reading, the plain condition is defined and true. It may ask for `real(t)`: that
    the kernel finds the explicit term t defined."""
    return _translated(condition, _Aim(True, known))
