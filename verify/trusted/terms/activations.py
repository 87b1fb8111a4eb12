"""Terms that are one smooth function of one subterm, as GELU and SiLU are, and derivatives that keep them whole."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.terms.tree import ONE, ZERO, Expr, folded, node, substitute, subterms, variable

ARGUMENT = variable("#u")
KINKS = frozenset({"relu", "abs", "min", "max"})


class Curve(NamedTuple):
    function: Expr  # of ARGUMENT
    argument: Expr


def is_linear(term: Expr) -> bool:
    """In those of its arguments that have variables."""
    if term.op == "mul":
        return sum(bool(arg.free) for arg in term.args) < 2
    return term.op in ("add", "neg") or (term.op == "div" and not term.args[1].free)


def _has_no_branches(op: str) -> bool:
    entry = FUNCTIONS.get(op)
    return op in ("add", "neg", "mul") or bool(entry and entry.continuous and op not in KINKS)


def activations_in(terms: Iterable[Expr]) -> dict[Expr, Curve]:
    """For each subterm that is not linear, and that has no branches above one subterm on which alone it depends."""
    chains: dict[Expr, tuple[Expr, ...]] = {}  # the subterms on which alone a term depends, the largest first
    sources: dict[Expr, Expr] = {}
    for term in subterms(*terms):
        chains[term], moving = (term,), [arg for arg in term.args if arg.free]
        if not (moving and _has_no_branches(term.op)):
            continue
        shared = tuple(z for z in chains[moving[0]] if all(z in chains[arg] for arg in moving[1:]))
        # A whole network of one input is a function of that input, and is better taken unit by unit.
        if shared and (len(moving) == 1 or shared[0].op != "var"):
            chains[term] += shared
            inner = {sources[arg] for arg in moving if arg in sources}
            if inner or not is_linear(term):
                sources[term] = next((z for z in reversed(shared) if z in inner), shared[0])
    return {term: Curve(_function_of(term, z), z) for term, z in sources.items() if not is_linear(term)}


def _function_of(term: Expr, z: Expr) -> Expr:
    if term is z or not term.free:
        return ARGUMENT if term is z else term
    return node(term.op, *(_function_of(arg, z) for arg in term.args))


def step(z: Expr) -> Expr:
    return node("piecewise", ONE, node("lt0", node("neg", z)), ZERO)


def in_relus(term: Expr) -> Expr:
    """abs, max or min, written with relu."""
    a, b = term.args[0], term.args[-1]
    if term.op == "abs":
        return node("add", node("relu", a), node("relu", node("neg", a)))
    excess = node("relu", a if b is ZERO else node("add", a, folded("neg", b)))
    return node("add", b, excess) if term.op == "max" else node("add", a, node("neg", excess))


def _times(a: Expr, b: Expr) -> Expr:
    return ZERO if ZERO in (a, b) else a if b is ONE else b if a is ONE else folded("mul", a, b)


def _sum(parts: Iterable[Expr]) -> Expr:
    kept = [part for part in parts if part is not ZERO]
    return folded("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


@lru_cache(maxsize=256)
def _derived(function: Expr) -> Expr:
    """In tanh and not cosh, so that higher derivatives stay polynomials."""
    tangents = [part for part in subterms(function) if part.op == "tanh"]
    return substitute(derivative(function, ARGUMENT), {1 / node("cosh", *t.args) ** 2: 1 - t**2 for t in tangents})


def slope_by_layers(body: Expr, x: Expr) -> Expr:
    """The derivative wherever the body is smooth. If its only flaws are kinks, this holds almost everywhere on any
    line, since the derivative of a kink's argument is 0 almost everywhere that the argument is."""
    activations = activations_in([body])

    @cache
    def slope(term: Expr) -> Expr:
        op, args = term.op, term.args
        if x not in term.free or term is x:
            return ONE if term is x else ZERO
        if term in activations:
            function, z = activations[term]
            return _times(substitute(_derived(function), {ARGUMENT: z}), slope(z))
        match op:
            case "layer":
                return node(op, *map(slope, args), value=term.value)
            case "unit":
                return node(op, slope(args[0]), args[1])
            case "add":
                return _sum(map(slope, args))
            case "neg":
                return folded(op, slope(args[0]))
            case "mul":
                first, rest = args[0], args[1] if len(args) == 2 else node(op, *args[1:])
                return _sum([_times(slope(first), rest), _times(first, slope(rest))])
            case "div":
                above, below = args
                change = _times(_times(above, node("pow", below, folded("neg", ONE + ONE))), slope(below))
                return _sum([_times(slope(above), folded(op, ONE, below)), folded("neg", change)])
            case "relu":
                return _times(step(args[0]), slope(args[0]))
            case "abs" | "min" | "max":
                return slope(in_relus(term))
        raise NoDerivative

    return slope(body)
