"""What a term keeps of how it was written: `shown` nodes, which mean their first argument and print their others.

call      a definition or another named thing, with its arguments     as        one term that prints in its place
decimal   a numeral as it was typed                                    implies   premise and conclusion
root      radicand and index                                           mean      the laws of the names averaged over
declared  a specimen of the name, whose sort is being declared         random    specimens of the names
law       the law with which a name is declared                        range     the ends of a range of integers
over      guard and body of a sum, product, max or min with `for`      bare      a limit along a declared integer
"""

from typing import Literal, NamedTuple

from lemmacheck.verify.trusted.written.operations import make, zero_of
from lemmacheck.verify.trusted.written.tree import ZERO, Symbol, Term, subterms, variable

Kind = Literal["call", "as", "decimal", "implies", "root", "mean", "declared", "random", "law", "range", "over", "bare"]


class Notation(NamedTuple):
    kind: Kind
    text: str = ""  # the name that is called, or the numeral


def shown(kind: Kind, meant: Term, *parts: Term, text: str = "") -> Term:
    return make("shown", meant, *parts, value=Notation(kind, text))


def kind_shown(term: Term) -> Kind | None:
    return term.value.kind if term.op == "shown" else None


def label(name: str) -> Term:
    """A term that prints as the name, and has no variable."""
    return shown("call", ZERO, text=name)


def specimen(symbol: Symbol) -> Term:
    """Some term whose `value` is the symbol, even if that is a function."""
    return make("apply", *map(zero_of, symbol.inputs), value=symbol) if symbol.inputs else variable(symbol)


def chain(left: Term, relation: str, right: Term) -> Term:
    return make("chain", left, right, value=(relation,))


def links(written: Term) -> list[Term]:
    """The steps of a chain, each a statement of its own; any other statement is its only link."""
    if written.op != "chain":
        return [written]
    return list(map(chain, written.args, written.value, written.args[1:]))


def calls_in(*terms: Term) -> dict[str, Term]:
    """The first use of each definition."""
    found: dict[str, Term] = {}
    for part in subterms(*terms):
        if kind_shown(part) == "call":
            found.setdefault(part.value.text, part)
    return found
