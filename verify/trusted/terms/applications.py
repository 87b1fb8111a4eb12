"""Arbitrary functions in the tree: `apply` nodes, whose value is the function's name.

Such a function has a real value at all real arguments. The kernel's rules never see one.
"""

from collections.abc import Callable, Iterable, Mapping

from lemmacheck.verify.trusted.terms.calculus import undefined
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, folded, node, substitute, subterms

Bodies = Mapping[str, tuple[tuple[Expr, ...], Expr]]  # each function's parameters and value


def needing(value: Expr, terms: Iterable[Expr]) -> Expr:
    """The value, but undefined wherever one of the terms is."""
    partial = [node("mul", ZERO, term) for term in terms if not undefined(term).is_nowhere]
    return node("add", value, *partial) if partial else value


def applications(*exprs: Expr) -> list[Expr]:
    return [part for part in subterms(*exprs) if part.op == "apply"]


def with_applications(expr: Expr, replace: Callable[[str, list[Expr]], Expr]) -> Expr:
    """The innermost first. `replace` must bring in no variable but those of the arguments."""
    done: dict[Expr, Expr] = {}
    for part in subterms(expr):
        args = [done[arg] for arg in part.args]
        if part.op == "apply":
            done[part] = replace(part.value, args)
        else:
            done[part] = part if tuple(args) == part.args else folded(part.op, *args, value=part.value)
    return done[expr]


def with_bodies(expr: Expr, bodies: Bodies) -> Expr:
    """Equal to the expression, and defined at the same points, if the bodies are defined everywhere."""

    def applied(name: str, args: list[Expr]) -> Expr:
        parameters, body = bodies[name]
        return needing(substitute(body, dict(zip(parameters, args, strict=True))), args)

    return with_applications(expr, applied)
