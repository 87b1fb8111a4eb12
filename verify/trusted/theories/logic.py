"""The inferences that hold in any subject: cuts, cases, quantifiers, induction and equal terms."""

from dataclasses import replace

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import at, for_all, opened, rewritten, substitute
from lemmacheck.verify.trusted.written.operations import all_of, any_of, compare, conjuncts, make, negate, total
from lemmacheck.verify.trusted.written.tree import CONDITION, REAL, Symbol, Term, variable


class AlreadyKnown(Inference, frozen=True):
    """The goal is among the facts, up to normal form."""

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(sequent.has(sequent.goal), "the goal is not a fact")
        return []


class Have(Inference, frozen=True):
    """First a claim, and then the goal with its help."""

    claim: Term

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(self.claim.sort == CONDITION, "not a condition")
        return [sequent.showing(self.claim), sequent.adding(self.claim)]


class Either(Inference, frozen=True):
    """The case in which a condition holds, and the case in which it fails."""

    condition: Term

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(self.condition.sort == CONDITION, "not a condition")
        return [sequent.supposing(self.condition), sequent.supposing(negate(self.condition))]


class InTurn(Inference, frozen=True):
    """Each part of a conjunction, with the help of those before it."""

    def premises(self, sequent: Sequent) -> list[Sequent]:
        parts = conjuncts(sequent.goal)
        return [sequent.adding(*parts[:k]).showing(part) for k, part in enumerate(parts)]


class Unless(Inference, frozen=True):
    """One alternative of a disjunction, supposing that the others fail. Random ones cannot be supposed."""

    position: int

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(sequent.goal.op == "or", "the goal has no alternatives")
        others = list(sequent.goal.args)
        chosen = others.pop(self.position)
        return [sequent.supposing(*(negate(other) for other in others if not other.random)).showing(chosen)]


class Without(Inference, frozen=True):
    """Sets aside facts that have done their work."""

    facts: tuple[Term, ...]

    def premises(self, sequent: Sequent) -> list[Sequent]:
        return [replace(sequent, facts=tuple(fact for fact in sequent.facts if fact not in self.facts))]


class Named(Inference, frozen=True):
    """Changes nothing. It tells a reader which classical argument follows."""

    name: str

    def premises(self, sequent: Sequent) -> list[Sequent]:
        return [sequent]


class Generic(Inference, frozen=True):
    """A goal about all values, at one that has a new name.

    Uncountably many null sets may add up, so for a random goal the value is itself random unless it is an integer."""

    name: str

    def premises(self, sequent: Sequent) -> list[Sequent]:
        goal = sequent.goal
        require(goal.op == "forall", "the goal is not about all values")
        sequent.require_new(self.name)
        x, (guard, body) = opened(*goal.args)
        tests = conjuncts(guard)
        is_random = goal.random and (x.sort != REAL or make("integer", variable(x)) not in tests)
        value = {x: variable(Symbol(self.name, x.sort, (), is_random))}
        sure = [substitute(test, value) for test in tests if not test.random]
        rest = any_of(*(negate(test) for test in tests if test.random), body)
        return [sequent.adding(*sure).showing(substitute(rest, value))]


class Specialise(Inference, frozen=True):
    """A fact about all values, at one. Its guard is shown first, or else stays as a condition of the new fact."""

    fact: Term
    value: Term
    is_conditional: bool = False

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(self.fact.op == "forall" and sequent.has(self.fact), "not a fact about all values")
        guard, body = (at(function, self.value) for function in self.fact.args)
        if self.is_conditional:
            return [sequent.adding(*(any_of(negate(guard), part) for part in conjuncts(body)))]
        return [sequent.showing(guard), sequent.adding(body)]


class Inductive(Inference, frozen=True):
    """That a `lambda` is true of every integer from `start` on, which becomes a fact. The step goes from all the
    integers up to the one called `name`, to the next."""

    statement: Term
    start: Term
    name: str

    def premises(self, sequent: Sequent) -> list[Sequent]:
        statement, start = self.statement, self.start
        require(statement.op == "lambda" and statement.value.sort == REAL, "not a statement about a number")
        require(statement.args[0].sort == CONDITION and not start.random, "not an induction")
        sequent.require_new(self.name, beside=(statement, start))
        k = variable(self.name)
        j, (of_j,) = opened(statement)

        def from_start(x: Term) -> Term:
            return all_of(make("integer", x), compare(start, "<=", x))

        so_far = for_all(j, all_of(from_start(variable(j)), compare(variable(j), "<=", k)), of_j)
        return [
            sequent.showing(all_of(make("integer", start), at(statement, start))),
            sequent.adding(from_start(k), at(statement, k), so_far).showing(at(statement, total([k, 1]))),
            sequent.adding(for_all(j, from_start(variable(j)), of_j)),
        ]


class Rewrite(Inference, frozen=True):
    """Equals for equals, under binders and means too. The subject is a fact, whose new form is added, or else the goal
    in any spelling that has the same normal form."""

    equations: tuple[tuple[Term, Term], ...]  # each a fact
    subject: Term
    is_goal: bool

    def premises(self, sequent: Sequent) -> list[Sequent]:
        require(all(sequent.has(compare(old, "==", new)) for old, new in self.equations), "an equation is not a fact")
        # That a term exists is not a property of its value.
        spared = {exists: exists for exists in (make("finite", old) for old, _ in self.equations)}
        result = rewritten(self.subject, dict(self.equations) | spared)
        if not self.is_goal:
            require(sequent.has(self.subject), "not a fact")
            return [sequent.adding(result)]
        is_same = self.subject is sequent.goal or sequent.normal(self.subject) is sequent.normal(sequent.goal)
        require(is_same and not asks_the_kernel(sequent.goal), "not the goal")
        return [sequent.showing(result)]
