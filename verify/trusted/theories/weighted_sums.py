"""The inference behind most proofs about vectors: known inequalities and squares, each with a weight, add up."""

from collections import defaultdict

from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.theories.normal_form import Form, Monomial, Normaliser, added
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.operations import all_of, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Term, subterms


def inner_product(x: Term, y: Term) -> Term:
    """Of two numbers, two vectors, or two matrices under the Frobenius product."""
    require(x.sort == y.sort, "an inner product mixes sorts")
    if x.sort.kind == "matrix":
        return make("trace", make("mul", make("transpose", x), y))
    return make("mul" if x.sort == REAL else "dot", x, y)


def _cleared(normaliser: Normaliser, form: Form, divisors: dict[Term, None]) -> Form:
    """Multiplied by its divisors, which are noted, until it has none."""
    while reciprocals := [atom for monomial, _ in form for atom, _ in monomial if atom.op == "div"]:
        atom = max(reciprocals, key=lambda each: (each.size, each.order))
        by_power: dict[int, Form] = defaultdict(dict)
        for (monomial, word), weight in form.items():
            by_power[dict(monomial).get(atom, 0)][tuple(x for x in monomial if x[0] is not atom), word] = weight
        divisors[atom.args[1]], divisor, form = None, normaliser.form(atom.args[1]), {}
        for power in range(max(by_power) + 1):
            form = added([normaliser.product(form, divisor), by_power[power]])
    return form


def _cancelled(normaliser: Normaliser, number: Term) -> tuple[Term, list[Term]]:
    """Without the terms that add up to 0 as fractions, and with the divisors that must not vanish for that."""
    form, groups = normaliser.form(number), defaultdict[Monomial, Form](dict)
    in_fractions = {*subterms(*{atom for monomial, _ in form for atom, _ in monomial if atom.op == "div"})}
    for key, weight in form.items():
        groups[tuple(x for x in key[0] if x[0] not in in_fractions)][key] = weight
    kept, divisors = [], dict[Term, None]()
    for group in groups.values():
        own: dict[Term, None] = {}
        if _cleared(normaliser, group, own):
            kept.append(group)
        else:
            divisors |= own
    # The square of a norm would become an inner product if it were read again, so a product is spelt out.
    products = (times(c, *(x for x, power in m for _ in range(power))) for (m, _), c in added(kept).items())
    return total(products), list(divisors)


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
        rest, divisors = _cancelled(sequent.normaliser, minus(total([goal.args[0], *rooms]), goal.args[1]))
        conditions = [*(compare(ZERO, "<=", x) for x in signed), *(compare(x, "!=", ZERO) for x in divisors)]
        return [sequent.showing(all_of(*conditions)), sequent.showing(make(goal.op, rest, ZERO))]
