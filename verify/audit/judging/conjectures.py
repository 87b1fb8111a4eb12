"""Hypotheses of the usual kinds that the text was not found to state. A step that needs one is only conditional.

None has a numeral or an exponent of its own, so none can make up for a slip in a step's arithmetic."""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.verify.audit.judging.forms import StepAssertion, factors, leaves, open_parts, opened_under, summands
from lemmacheck.verify.audit.judging.premises import UNSTATED, Premise, as_assertion, trait_of
from lemmacheck.verify.audit.judging.reading import Reading
from lemmacheck.verify.trusted.written.binding import at, bind, rebuilt
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import OO, make, minus
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, SortError, Symbol, Term, subterms, variable

_WEIGHTS = ("p", "q", "w", "P", "pi", "lambda", "alpha", "mu", "nu", "rho")
_UPPER_CONSTANTS, _LOWER_CONSTANTS = ("L", "beta", "M", "ell"), ("mu", "alpha", "m", "sigma", "lambda")
_SIZES = ("norm", "opnorm", "frobenius", "abs")
_MOST_LETTERS = 3


def unstated(condition: Term, generic: frozenset[Symbol] = frozenset()) -> Premise:
    return Premise(UNSTATED, condition, as_assertion(condition), generic, is_doubtful=True)


def _measured(size: Term) -> Term:
    """What a norm is taken of. An unknown norm is read as the absolute value of a function."""
    inner = size.args[0]
    return inner.args[-1] if inner.op == "apply" and inner.value.name.startswith("norm_") else inner


def _size_like(size: Term, term: Term) -> Term:
    if term.sort == REAL and _measured(size).sort != REAL:
        return make("abs", term)
    if (inner := size.args[0]) is not _measured(size):
        return rebuilt(size, [rebuilt(inner, [*inner.args[:-1], term])])
    return rebuilt(size, [term, *size.args[1:]])


def _moved_argument(difference: Term) -> Term | None:
    """a - b, for f(a) - f(b) or the same of a gradient."""
    match summands(difference):
        case [(1, a), (-1, b)] if a.op == b.op in ("apply", "grad") and a.value == b.value:
            moved = [k for k, pair in enumerate(zip(a.args, b.args, strict=True)) if pair[0] is not pair[1]]
            if len(moved) == 1 and (a.value.inputs[moved[0]] != INTEGER if a.op == "apply" else moved[0]):
                return minus(a.args[moved[0]], b.args[moved[0]])
    return None


def _bounds_on(size: Term, letters: list[Term], sizes: list[Term], reading: Reading) -> Iterator[Term]:
    def stems(term: Term) -> set[str]:
        return {reading.originals.get(x.value.name, x.value.name) for x in leaves(term) if x.op in ("var", "apply")}

    inner = _measured(size) if size.op in _SIZES else size
    yield from (x for x in sizes if x.op == "norm" and x.args[1] is OO and stems(x.args[0]) == stems(inner) != set())
    if size.op in _SIZES:
        yield from (x for x in letters if x.value.name[0].isupper() or x.value.name.startswith(("eps", "sigma")))
        if moved := _moved_argument(inner):
            known = (x for x in sizes if plain(_measured(x)) is plain(moved))
            with suppress(SortError):
                distance = next(known, None) or _size_like(size, moved)
                yield from (make("mul", x, distance) for x in letters)


def bounds(reading: Reading) -> Iterator[Premise]:
    """That a norm on the smaller side is at most a letter of the larger, that a function is at most its supremum norm,
    and that it is Lipschitz. No stated premise may bound the same term."""
    if reading.step.is_equation:
        return
    small, large = reading.step.ascending
    own = [x for x in subterms(large) if x.op == "var" and x.sort == REAL and x.value not in small.free]
    letters = [x for x in own if x.value.name not in (*reading.nature.integers, *reading.spellings)][:_MOST_LETTERS]
    sizes = [x for x, _ in open_parts(large) if x.op in _SIZES]
    stated = [x for x in reading.premises if x.assertion and not x.is_equation]
    for part, around in open_parts(small):
        if part.op in (*_SIZES, "apply") and part.sort == REAL and part not in sizes:
            for bound in _bounds_on(part, letters, sizes, reading):
                condition = chain(part, "<=", bound)
                is_known = any(condition.free - {each.symbol for each in around} <= x.condition.free for x in stated)
                if not is_known and (part, bound) != (small, large):
                    yield unstated(condition, frozenset(each.symbol for each in around) & condition.free)


def weights(reading: Reading) -> Iterator[tuple[Term, Symbol, Term]]:
    """A factor under a sum or an integral that is named as probabilities are, its variable, and its own total."""
    for part in subterms(*reading.step[::2]):
        if part.op in ("sum", "integral") and not part.loose:
            x = opened_under(part, reading.step.free).symbol
            for power, each in factors(at(part.args[0], variable(x))):
                if each.op == "apply" and each.sort == REAL and power > 0 and variable(x) in each.args:
                    if reading.originals.get(each.value.name, each.value.name) in _WEIGHTS:
                        yield each, x, make(part.op, bind(x, each, x.name), *part.args[1:])


def independence(step: StepAssertion) -> Term | None:
    """Where a mean of a sum or a product of random terms is taken apart, or such a sum has an exponential tail."""
    parts = list(subterms(*step[::2]))
    inside = (x for mean in parts if mean.op in ("E", "Var", "P") for x in subterms(mean))
    names = {y for x in inside if x.op in ("sum", "product") for y in x.free if y.random and y.inputs == (INTEGER,)}
    is_apart = any(x.op in ("sum", "product") and any(y.op in ("E", "Var") for y in subterms(x)) for x in parts)
    is_telling = step.is_equation or any(x.op in ("exp", "e", "Var") for x in parts)
    return trait_of(min(names), "independent", None) if len(names) == 1 and is_apart and is_telling else None


def traits(reading: Reading) -> Iterator[tuple[Symbol, str, Term | None]]:
    """For a function of which nothing is stated and that an inequality takes at several places."""
    step, places = reading.step, dict[Symbol, set[Term]]()
    parts = list(subterms(*step[::2]))
    for part in parts:
        if part.op == "apply" and part.sort == REAL and part.value.inputs[-1] != INTEGER:
            places.setdefault(part.value, set()).add(part.args[-1])
    named = [f for f in places if len(places[f]) > 1 and not f.name.startswith(("norm_", "in_", "atom"))]
    if step.is_equation or len(named) != 1:
        return
    stated = {trait for name, trait in reading.nature.traits if name == named[0].name}
    letters = [x for x in parts if x.op == "var" and x.sort == REAL]
    if stated.isdisjoint(("convex", "concave", "strongly_convex")):
        yield named[0], "convex", None
    if any(x.op in ("grad", "diff") for x in parts):
        for trait, names in (("smooth", _UPPER_CONSTANTS), ("strongly_convex", _LOWER_CONSTANTS)):
            yield from [(named[0], trait, x) for x in letters if x.value.name in names and trait not in stated][:1]
