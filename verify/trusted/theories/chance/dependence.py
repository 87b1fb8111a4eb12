"""Independence and conditional means. Both ask of which random terms another one is a function."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.definedness import range_of
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.binding import as_lambda, for_all, opened, rebuilt
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, compare, make, total
from lemmacheck.verify.trusted.written.tree import Symbol, Term, number, variable

Ranges = tuple[tuple[Symbol, Term], ...]  # variables, each with its guard, the outermost first


class Place(NamedTuple):
    """The index of a source that a term looks at, for all values of some bound variables."""

    position: Term
    ranges: Ranges


def places(sequent: Sequent, term: Term, sources: Sequence[Term], ranges: Ranges = ()) -> list[Place]:
    """Raises Rejected unless the term is a function of the sources: some terms, or one sequence as a `lambda`."""
    if not term.random:
        return []
    if term.op == "apply" and len(term.args) == 1 and not term.args[0].random and [as_lambda(term.value)] == [*sources]:
        return [Place(term.args[0], ranges)]
    if term.op != "lambda" and (normal := sequent.normal(term)) in (known := [*map(sequent.normal, sources)]):
        return [Place(number(known.index(normal)), ())]
    require(not (isinstance(term.value, Symbol) and term.value.random), "a term depends on something else")
    found = []
    for arg in term.args[term.op == "conditional" :]:
        if arg.op != "lambda":
            found += places(sequent, arg, sources, ranges)
            continue
        x, (body,) = opened(arg, avoiding={*term.free, *(y for y, _ in ranges)})
        guard = range_of(term, variable(x)) if term.op in ("sum", "product", "maximum", "minimum") else TRUE
        found += places(sequent, body, sources, (*ranges, (x, TRUE if guard.random else guard)))
    return found


def _throughout(ranges: Ranges, condition: Term) -> Term:
    for x, guard in reversed(ranges):
        condition = for_all(x, guard, condition)
    return condition


def _apart(sequent: Sequent, fact: Term, one: Term, other: Term, ranges: Ranges = ()) -> Iterator[Term]:
    """That two terms look at different ones of the sources which the fact calls independent."""
    require(fact.op == "independent" and sequent.has(fact), "not a fact about independence")
    for first in dict.fromkeys(places(sequent, one, fact.args, ranges)):
        for second in dict.fromkeys(places(sequent, other, fact.args, first.ranges or ranges)):
            whole = (make("integer", place.position) for place in (first, second))
            differ = all_of(*whole, compare(first.position, "!=", second.position))
            yield _throughout(second.ranges or first.ranges, differ)


class Grouping(Inference, frozen=True):
    """Functions of disjoint groups of independent terms are independent, which is the goal."""

    fact: Term

    def premises(self, sequent: Sequent) -> list[Sequent]:
        members, ranges = sequent.goal.args, Ranges()
        require(sequent.goal.op == "independent", "the goal is not about independence")
        if members[0].op == "lambda":
            i, (one,) = opened(members[0])
            j, (other,) = opened(members[0], avoiding={i})
            elsewhere = all_of(make("integer", variable(j)), compare(variable(i), "!=", variable(j)))
            members, ranges = (one, other), ((i, make("integer", variable(i))), (j, elsewhere))
        pairs = combinations(members, 2)
        return [sequent.showing(all_of(*(x for pair in pairs for x in _apart(sequent, self.fact, *pair, ranges))))]


def _parts(mean: Term) -> tuple[Term, tuple[Term, ...], Term]:
    """The body of a conditional mean, what is given, and that it exists."""
    require(mean.op == "conditional", "not a conditional mean")
    return mean.args[0], mean.args[1:], make("finite", make("E", mean.args[0]))


class Unaffected(Inference, frozen=True):
    """What is given does not change the mean of a term that is independent of it."""

    mean: Term
    fact: Term

    def premises(self, sequent: Sequent) -> list[Sequent]:
        body, givens, exists = _parts(self.mean)
        apart = (each for given in givens for each in _apart(sequent, self.fact, body, given))
        return [sequent.showing(all_of(exists, *apart)), sequent.adding(compare(self.mean, "==", make("E", body)))]


class PullOut(Inference, frozen=True):
    """The factors that are functions of what is given leave a conditional mean. That at `position` stays."""

    mean: Term
    position: int

    def premises(self, sequent: Sequent) -> list[Sequent]:
        body, givens, exists = _parts(self.mean)
        require(body.op in ("mul", "dot", "outer") and self.position >= 0, "not a product")
        factors = list(body.args)
        staying = make("conditional", factors[self.position], *givens)
        factors[self.position] = staying
        for factor in factors:
            places(sequent, factor, givens)
        needed = all_of(exists, _parts(staying)[2])
        return [sequent.showing(needed), sequent.adding(compare(self.mean, "==", rebuilt(body, factors)))]


class Tower(Inference, frozen=True):
    """A conditional mean averages to the mean, or to that given `less`: functions of what it is given."""

    mean: Term
    less: tuple[Term, ...] = ()

    def premises(self, sequent: Sequent) -> list[Sequent]:
        body, givens, exists = _parts(self.mean)
        for term in self.less:
            places(sequent, term, givens)
        outer, inner = (make("conditional" if self.less else "E", term, *self.less) for term in (self.mean, body))
        return [sequent.showing(exists), sequent.adding(compare(outer, "==", inner))]


class ConditionalSign(Inference, frozen=True):
    """A sum of products that is not negative stays so when the second factor of each gives way to its conditional
    mean. The first factors are functions of what is given, and so need no mean of their own."""

    products: tuple[tuple[Term, Term], ...]  # of two numbers, or of two vectors
    givens: tuple[Term, ...]

    def premises(self, sequent: Sequent) -> list[Sequent]:
        exists, before, after = [], [], []
        for factor, body in self.products:
            places(sequent, factor, self.givens)
            op = "dot" if body.sort.sizes else "mul"
            exists.append(make("finite", make("E", body)))
            before.append(make(op, factor, body))
            after.append(make(op, factor, make("conditional", body, *self.givens)))
        signed, result = (compare(0, "<=", total(terms)) for terms in (before, after))
        return [sequent.showing(all_of(*exists)), sequent.showing(signed), sequent.adding(result)]
