"""Where a body looks at its sequences, relative to its own index."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.functionals.functional import PLACE, POINT, outermost
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import bind
from lemmacheck.verify.trusted.written.operations import make, minus, total
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Term, subterms

RANGED = ("sum", "product", "maximum", "minimum")


def is_ranged(term: Term) -> bool:
    return term.op in RANGED and all(end.sort == REAL for end in term.args[1:])


def ranged_in(*terms: Term) -> list[Term]:
    """The outermost finite sums, products, maxima and minima."""
    return [part for part in outermost(*terms) if is_ranged(part)]


def ranged(op: str, body: Term, lower: Term, upper: Term) -> Term:
    return make(op, bind(PLACE, body), lower, upper)


def distance(sequent: Sequent, start: Term, end: Term) -> int | None:
    """If the two differ by a whole numeral."""
    gap = sequent.normal(minus(end, start))
    return int(gap.value.p) if gap.op == "num" and gap.value.q == 1 else None


def places_in(term: Term) -> Iterator[tuple[str, Term]]:
    """Each index at which a sequence or a vector is looked at, with a name for what is looked at."""
    for part in subterms(term):
        if part.op == "apply":
            pairs = zip(part.args, part.value.inputs, strict=True)
            yield from ((part.value.name, arg) for arg, sort in pairs if sort == INTEGER and not arg.loose)
        elif part.op == "index":
            yield from (("[]", arg) for arg in part.args[1:] if not arg.loose)
        elif is_ranged(part) and not part.args[2].loose:
            yield "~", part.args[2]


def offset_of(sequent: Sequent, body: Term) -> tuple[int, Term] | None:
    """The sign s and the offset c with which the body looks at its first sequence at s*POINT + c. Bodies that are
    shifts or reflections of each other become equal when that index is made the new one."""
    found = []
    for name, place in places_in(body):
        for sign, rest in ((1, minus(place, POINT)), (-1, total([place, POINT]))):
            if PLACE in place.free and PLACE not in (offset := sequent.normal(rest)).free:
                found.append((name, -sign, offset))
    if not found:
        return None
    name, backwards, first = min(found, key=lambda each: each[:2])
    rivals = [x for *key, x in found if key == [name, backwards] and distance(sequent, first, x) is not None]
    return -backwards, min(rivals, key=lambda offset: distance(sequent, first, offset) or 0)
