"""The inference behind most proofs about vectors: known inequalities and squares, each with a weight, add up."""

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.operations import all_of, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Term


def inner_product(x: Term, y: Term) -> Term:
    """Of two numbers, two vectors, or two matrices under the Frobenius product."""
    require(x.sort == y.sort, "an inner product mixes sorts")
    if x.sort.kind == "matrix":
        return make("trace", make("mul", make("transpose", x), y))
    return make("mul" if x.sort == REAL else "dot", x, y)


class WeightedSum(Inference, frozen=True):
    """An inequality still holds if it does with terms that are not negative added to its smaller side.

    Each is a weight times the room in a fact, or times the square of a number, a vector or a matrix. No weight may be
    negative, except that of an equation, which has the sort of its sides."""

    facts: tuple[tuple[Term, Term], ...]  # each after its weight
    squares: tuple[tuple[Term, Term], ...]

    def premises(self, sequent: Sequent) -> list[Sequent]:
        goal = sequent.goal
        require(goal.op in ("<", "<="), "the goal is not an inequality")
        require(all(fact.op in ("<", "<=", "==") and sequent.has(fact) for _, fact in self.facts), "not a fact")
        rooms = [inner_product(weight, minus(fact.args[1], fact.args[0])) for weight, fact in self.facts]
        rooms += [times(weight, inner_product(x, x)) for weight, x in self.squares]
        signed = [*(weight for weight, fact in self.facts if fact.op != "=="), *(weight for weight, _ in self.squares)]
        return [
            sequent.showing(all_of(*(compare(ZERO, "<=", weight) for weight in signed))),
            sequent.showing(make(goal.op, total([goal.args[0], *rooms]), goal.args[1])),
        ]
