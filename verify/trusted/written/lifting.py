"""From the kernel's tree to the written one."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from lemmacheck.verify.trusted.terms.tree import BINDERS, Expr, subterms
from lemmacheck.verify.trusted.terms.wiring import Wiring, parameters, wiring_named
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Network, Symbol, Term, number, variable

NETWORK_NAMES: WeakKeyDictionary[Wiring, str] = WeakKeyDictionary()  # only for printing: what a claim last called it
RELATION_OF = {"lt0": "<", "le0": "<=", "eq0": "==", "ne0": "!="}


def _node(expr: Expr, args: list[Term]) -> Term:
    match expr.op:
        case "num":
            return number(expr.value)
        case "var":
            return variable(expr.value)
        case "apply":
            return make("apply", *args, value=Symbol(expr.value, REAL, (REAL,) * len(args)))
        case "label":
            return ZERO
        case "network":
            wiring = expr.args[0].value
            names = parameters(wiring.inputs)
            digest, *slopes = wiring.name.split("/")
            name = NETWORK_NAMES.get(wiring_named(digest), "network")
            name += "'" * len(slopes) if wiring.inputs == 1 else "".join(f"_x{int(k) + 1}" for k in slopes)
            return make("network", *args[1:], value=Network(name, names, wiring.at(*names), ""))
        case "fractional" | "singular":
            return make("not", make("integer" if expr.op == "fractional" else "finite", *args))
        case op if op in RELATION_OF:
            return make(RELATION_OF[op], *args, ZERO)
        case op if op in BINDERS:
            return make(op, bind(args[1].value, args[0], args[1].value.name), *args[2:])
    return make(expr.op, *args)


def lifted(expr: Expr, special: Callable[[Expr], Term | None] | None = None) -> Term:
    """The same term or formula. Its bound variables keep their names, which `plain` removes. `special` may supply
    the result for any part."""
    done: dict[Expr, Term] = {}

    def inner(part: Expr) -> tuple[Expr, ...]:
        if special and (found := special(part)):
            done[part] = found
        return () if part in done else part.args

    for part in subterms(expr, into=inner):
        if part not in done:
            done[part] = _node(part, [done[arg] for arg in part.args])
    return done[expr]
