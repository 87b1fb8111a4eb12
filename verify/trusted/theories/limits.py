"""Limits of explicit terms, from the kernel's expansions or else from power series."""

from flint import arb

from lemmacheck.verify.trusted.kernel.case import case_of
from lemmacheck.verify.trusted.kernel.enclose.expansion import Expander, NoExpansion, limit
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.theories.definedness import is_explicit, sufficient
from lemmacheck.verify.trusted.theories.germs import Germ, Germs
from lemmacheck.verify.trusted.theories.scalars import Atoms, as_givens
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.binding import at, for_all, fresh
from lemmacheck.verify.trusted.written.operations import OO, all_of, compare, make, minus
from lemmacheck.verify.trusted.written.tree import REAL, Term, subterms, variable

_NEAR, _ORDER = arb((1, 40)), 6


def _is_limit(term: Term) -> bool:
    return term.op == "limit" or (term.op == "sequence_limit" and term.args[1].sort != REAL)


def near(term: Term, x: Term, reach: Term) -> Term:
    """That x is beyond `reach` on the way to an infinity, or within that of a number."""
    place = term.args[1]
    if place.sort == REAL:
        return all_of(compare(x, "!=", place), compare(make("abs", minus(x, place)), "<", reach))
    beyond = compare(reach, "<", x if place is OO else make("neg", x))
    return all_of(*[make("integer", x)] * (term.op == "sequence_limit"), beyond)


class Expanded(Inference, frozen=True):
    """A limit exists, and is the constant term of an expansion that holds under these facts."""

    term: Term
    facts: tuple[Term, ...]

    def premises(self, sequent: Sequent) -> list[Sequent]:
        term, atoms = self.term, Atoms()
        require(_is_limit(term) and is_explicit(term) and all(map(sequent.has, self.facts)), "not an explicit limit")
        function, place = term.args
        y = variable(fresh("y", term.free))
        x, body = atoms.formula(y), atoms.formula(at(function, y))
        require(all(y is atom or y.value not in atom.free for atom in atoms.variables), "the body has a binder")
        centre = atoms.formula(place)
        case = case_of(as_givens([atoms.formula(fact) for fact in self.facts if y.value not in fact.free]))
        sides = [-1, 1] if place.sort == REAL else [-1 if place is OO else 1]
        ends, conditions = [], []
        for side in sides:
            try:
                ends.append(limit(body, Expander(x, centre, side, _NEAR, _ORDER, case)))
            except NoExpansion:
                value = {0: centre, 1: kernel.number(side)} if place.sort == REAL else {-1: kernel.number(-side)}
                germs = Germs(x, Germ({k: c for k, c in value.items() if c is not kernel.ZERO}), case)
                ends.append(germs.limit(body))
                conditions += germs.duties
        require(not any(map(kernel.is_infinite, ends)), "the limit is infinite")
        values, needed = list(map(atoms.written, ends)), map(atoms.written, conditions)
        # An expansion takes it for granted that what is free of its variable is defined.
        fixed = [part for part in subterms(function, place) if not part.loose and part.sort == REAL]
        duties = [*(sufficient(make("real", part)) for part in (*fixed, *values)), compare(values[0], "==", values[-1])]
        return [
            sequent.showing(all_of(*duties, *map(sufficient, needed))),
            sequent.adding(make("finite", term), compare(term, "==", values[0])),
        ]


class Converges(Inference, frozen=True):
    """A limit is defined if it exists in the total reading, and its body is defined near the place."""

    reach: Term

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(sequent.goal.op == "real" and _is_limit(term := sequent.goal.args[0]), "the goal is not about a limit")
        require(self.reach.sort == REAL and not term.random and not self.reach.random, "not a reach")
        x = variable(fresh("y", sequent.symbols | self.reach.free))
        guard = near(term, x, self.reach)
        defined = sufficient(make("real", at(term.args[0], x)), frozenset(sequent.adding(guard).facts))
        return [
            sequent.showing(all_of(compare(0, "<", self.reach), make("finite", term), for_all(x.value, guard, defined)))
        ]
