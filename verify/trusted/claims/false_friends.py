"""Letters that parse as variables where their author likely meant a transpose or the imaginary unit.

Such a claim is refused, since its counterexample would be one to something that nobody wrote.
"""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from zlib import crc32

from lemmacheck.verify.trusted.claims.typos import Written, standing_alone
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.syntax.transcribing import find_name
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import Symbol, Term, subterms, symbols_of, variable

_TRANSPOSES, _UNITS = ("T", "t", "top"), ("i", "j", "I", "iota")
_COMPLEX: dict[str, Callable[..., complex]] = {
    **{name: getattr(cmath, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "neg": lambda x: -x,
    "abs": abs,
    "div": lambda a, b: a / b,
    "pow": pow,
    "pi": lambda: math.pi,
    "e": lambda: math.e,
}
_A_REAL_NUMBER = 0.7  # at which an equation in it is unlikely to hold by chance


def _is_linear(term: Term, numbers: set[str]) -> bool:
    """Whether it could be a vector or a matrix whose declaration was left out. A > 0 may be said of a matrix."""
    if term.op == "var":
        return term.value.name not in numbers
    if term.op == "pow":
        return _is_linear(term.args[0], numbers) and all(x.name in _TRANSPOSES for x in term.args[1].free)
    parts = (_is_linear(part, numbers) for part in term.args)
    return (
        any(parts) if term.op == "mul" else all(parts) if term.op in ("add", "neg") else term.op in ("apply", "bound")
    )


def _known_numbers(givens: Sequence[Term]) -> set[str]:
    found = set[str]()
    for part in subterms(*givens):
        names = {arg.value.name for arg in part.args if arg.op == "var"}
        if part.op in ("<", "<="):
            found |= {name for name in names if len(name) > 1 or name.islower() or len(part.free) > 1}
        elif part.op in ("real", "integer"):
            found |= names
    return found


def _is_transpose(x: Term, parts: list[Term], givens: Sequence[Term], *, has_given: bool) -> bool:
    numbers, in_givens = _known_numbers(givens), symbols_of(*givens)
    users = [part for part in parts if x in part.args]
    marked = {
        part for part in users if part.op == "pow" and part.args[0] is not x and _is_linear(part.args[0], numbers)
    }
    products = (pair for part in parts if part.op == "mul" for pair in pairwise(part.args))
    inner = [(a.args[0], b) for a, b in products if a in marked and b.op != "pow" and _is_linear(b, numbers)]
    if has_given or len(marked) < len(users):
        # Beside a horizon T, only an x^T y of which nothing else is said can be one.
        powers = [
            part.args[0] for part in parts if part.op == "pow" and part not in marked and x.value in part.args[1].free
        ]
        return x.value.name == "T" and any(a not in powers and not symbols_of(a, b) & in_givens for a, b in inner)
    is_capital = any(name.name.isupper() for part in marked for name in part.args[0].free)
    return bool(marked) and (x.value.name != "t" or bool(inner) or is_capital)


def _is_factor(x: Term, term: Term) -> bool:
    """Whether x is a factor of the term, or of one of its summands."""
    parts = term.args[:1] if term.op == "div" else term.args if term.op in ("add", "neg", "mul") else ()
    return term is x or any(_is_factor(x, part) for part in parts)


def _holds_at(equation: Term, x: Term, place: complex) -> bool | None:
    """Roughly, at some values of its other variables. None if that cannot be told."""
    values: dict[Term, complex] = {x: place}
    with suppress(ArithmeticError, KeyError, ValueError):
        for part in subterms(*equation.args):
            if part.op == "var":
                values.setdefault(part, 0.5 + crc32(part.value.name.encode()) / 2**32)
            else:
                values[part] = complex(
                    float(part.value) if part.op == "num" else _COMPLEX[part.op](*map(values.get, part.args))
                )
        return cmath.isclose(*(values[side] for side in equation.args), abs_tol=1e-9)
    return None


def _signs_of_a_unit(x: Term, parts: list[Term], *, has_given: bool) -> Iterator[bool]:
    for part in (part for part in parts if x.value in part.free):
        if part.op == "==":
            yield _holds_at(part, x, 1j) is True and _holds_at(part, x, _A_REAL_NUMBER) is False
        if has_given:
            continue
        if part.op == "exp" or (part.op == "pow" and part.args[0].op == "e"):
            yield part.args[-1] is not x and _is_factor(x, part.args[-1])
        elif part.op == "mul":
            yield x in part.args and any(factor.op == "sin" and x.value not in factor.free for factor in part.args)
        elif part.op == "abs" and part.args[0].op == "add" and x.value.name != "I":
            yield any(term.free > {x.value} and _is_factor(x, term) for term in part.args[0].args)


def refuse_false_friends(show: Written, givens: Sequence[Written], settled: set[str], scope: Scope) -> None:
    """`settled` are the variables that get a value without a given."""
    formulas = [each.formula for each in (show, *givens)]
    free = {symbol.name for symbol in symbols_of(*formulas) if symbol == Symbol(symbol.name)} - settled
    for name in sorted(free & {*_TRANSPOSES, *_UNITS}):
        x, plains = variable(name), list(map(plain, formulas))
        parts, has_given = list(subterms(*plains)), name in standing_alone(formulas[1:], scope)
        if name in _TRANSPOSES and _is_transpose(x, parts, plains[1:], has_given=has_given):
            message = f"{name} looks like a transpose, but is a variable"
            advice = "declare vectors and matrices, as in x, y in R^d; for a power add givens such as 'x, y, T in R'"
        elif (
            name in _UNITS
            and name not in _known_numbers(plains[1:])
            and any(_signs_of_a_unit(x, parts, has_given=has_given))
        ):
            message = f"{name} looks like the imaginary unit, but is a variable"
            advice = f"all values are real, so write the cosine and the sine; or add the given '{name} in R'"
        else:
            continue
        written = next(each for each in (show, *givens) if x.value in each.formula.free)
        raise written.error(message, advice, find_name(written.text, name, scope))
