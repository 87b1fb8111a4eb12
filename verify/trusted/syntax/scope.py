"""What a name can stand for, other than a real variable."""

from collections.abc import Mapping
from typing import NamedTuple

from lemmacheck.verify.trusted.written.tree import REAL, Network, Sort, Symbol, Term


class Arbitrary(NamedTuple):
    """A function known only by its properties."""

    own: tuple[str, ...] = ()  # the parameters in its heading, which no claim can take over


class Definition(NamedTuple):
    """An entry of [define]. It is read where it is used, when the sorts of its arguments are known."""

    parameters: tuple[str, ...] | None  # None for a plain abbreviation
    text: str
    constants: frozenset[str] = frozenset()  # the other names in it, and in the definitions that it uses


class Facts(NamedTuple):
    """What a claim's givens say that bears on reading, apart from the sorts of names."""

    laws: tuple[Term, ...] = ()  # a `law` for each name that is declared with one
    integers: frozenset[str] = frozenset()
    own: frozenset[str] = frozenset()  # the variables that the givens are about, if there are definitions


FACTS = "#"  # their key in a scope, which is no name
# A Term is a name for a value that is known already.
Entry = Symbol | Arbitrary | Definition | Network | Term | Facts
Scope = Mapping[str, Entry]
Entries = tuple[tuple[str, Entry], ...]  # a scope, as a cache's key


def facts_of(scope: Scope) -> Facts:
    return found if isinstance(found := scope.get(FACTS), Facts) else Facts()


def is_function(entry: Entry | None) -> bool:
    return isinstance(entry, Arbitrary) or arity(entry) > 0


def arity(entry: Entry | None) -> int:
    """How many arguments it takes; 0 also for an arbitrary function whose heading does not say."""
    if isinstance(entry, Definition | Network):
        return len(entry.parameters or ())
    return len(entry.inputs) if isinstance(entry, Symbol) else len(entry.own) if isinstance(entry, Arbitrary) else 0


def value_sort(entry: Entry | None) -> Sort:
    """That of a definition depends on its use, and is given as real."""
    return entry.sort if isinstance(entry, Symbol | Term) else REAL


def constants_in(entry: Entry | None) -> frozenset[str]:
    """The names that a definition takes from the claim."""
    return entry.constants if isinstance(entry, Definition) else frozenset()
