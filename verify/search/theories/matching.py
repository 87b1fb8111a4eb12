"""The values at which a fact about all values says something about the terms at hand."""

from collections.abc import Hashable, Iterable, Iterator

from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import opened
from lemmacheck.verify.trusted.written.operations import minus
from lemmacheck.verify.trusted.written.tree import Term, subterms, variable


def _places(term: Term) -> Iterator[tuple[Hashable, Term]]:
    """Each argument at which a function, its derivative or a vector is looked at, with what is looked at."""
    if term.op == "apply":
        yield from (((term.value, k), arg) for k, arg in enumerate(term.args))
    elif term.op == "index":
        yield from ((("index", size), arg) for size, arg in zip(term.args[0].sort.sizes, term.args[1:], strict=True))
    elif term.op in ("grad", "diff"):
        yield from (((symbol, 0), term.args[1]) for symbol in term.args[0].free if symbol.inputs)
    elif term.op in ("sum", "product", "maximum", "minimum", "integral"):
        yield (term.op, term.args[0]), term.args[2]


def values_for(sequent: Sequent, fact: Term, terms: Iterable[Term]) -> list[Term]:
    """In normal form. At each value, the `forall` speaks of some function where one of the terms does."""
    x, (_, body) = opened(*fact.args)
    ground = [part for part in subterms(*terms) if not part.loose]
    shifts: dict[Hashable, dict[Term, None]] = {}
    for part in subterms(body):
        for head, place in _places(part):
            if x in place.free and not place.loose and place.sort == x.sort:
                if x not in (shift := sequent.normal(minus(place, variable(x)))).free:
                    shifts.setdefault(head, {})[shift] = None
    looked_at = (each for part in subterms(*terms) for each in _places(part) if not each[1].loose)
    found = [minus(place, shift) for head, place in looked_at for shift in shifts.get(head, ())]
    if not shifts:
        found = [part for part in ground if part.op in ("var", "apply", "grad") and part.sort == x.sort]
    return list(dict.fromkeys(map(sequent.normal, found)))
