"""A symmetric polynomial inequality in three variables, restated in their sum, sum of pairs and product.

The degree in the product is a third of the whole, which brings most such problems within Z3's reach.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import permutations
from math import prod

from flint import fmpq_mpoly

from lemmacheck.verify.search.subgoal import Subgoal
from lemmacheck.verify.search.tactics.algebra.products import PolynomialCase, TooLarge, has_divisors, terms_of
from lemmacheck.verify.search.tactics.algebra.smt import by_z3
from lemmacheck.verify.search.tactics.general_lemmas import with_lemma
from lemmacheck.verify.search.tactics.normalise.forced_steps import simplified
from lemmacheck.verify.trusted.kernel.step import Proof
from lemmacheck.verify.trusted.terms.logic import at_most, less, literal, negate
from lemmacheck.verify.trusted.terms.tree import Expr, substitute, variable

_P, _Q, _R = _NAMES = tuple(map(variable, ("p", "q", "r")))
# The cubic with these coefficients has real roots.
_REAL = at_most(4 * _Q**3 + 4 * _P**3 * _R + 27 * _R**2, _P**2 * _Q**2 + 18 * _P * _Q * _R)
_Z3_SHARE = 3  # times its usual time, since nothing else is tried on the restatement


def _elementary(values: list[fmpq_mpoly]) -> list[fmpq_mpoly]:
    a, b, c = values
    return [a + b + c, a * b + b * c + c * a, a * b * c]


class _Symmetry:
    def __init__(self, problem: PolynomialCase, places: list[int]) -> None:
        self.problem, self.places = problem, places
        self.variables = [problem.ring.gen(k) for k in places]
        self.sums = _elementary(self.variables)

    def orbit(self, polynomial: fmpq_mpoly) -> list[fmpq_mpoly]:
        images: list[fmpq_mpoly] = []
        for order in permutations(self.variables):
            moved = dict(zip(self.places, order, strict=True))
            image = polynomial.compose(*(moved.get(k, x) for k, x in enumerate(self.problem.ring.gens())))
            images += [image] * (image not in images)
        return images

    def restated(self, polynomial: fmpq_mpoly) -> Expr:
        """Of a symmetric polynomial, by taking off its leading term again and again."""
        ring, found = self.problem.ring, {}
        while polynomial:
            powers, weight = list(map(int, polynomial.monomial(0))), polynomial.leading_coefficient()
            a, b, c = (powers[k] for k in self.places)
            new = dict(zip(self.places, (a - b, b - c, c), strict=True))
            found[tuple(new.get(k, power) for k, power in enumerate(powers))] = weight
            constant = ring.term(weight, tuple(0 if k in new else power for k, power in enumerate(powers)))
            polynomial = polynomial - prod(map(pow, self.sums, new.values()), start=constant)
        names = (self.problem.atoms[k] for k in self.places)
        return substitute(self.problem.term(found), dict(zip(names, _NAMES, strict=True)))

    def consequences(self, goal: Subgoal) -> Iterator[Expr]:
        """Three quantities are not negative just if their sum, their sum of pairs and their product are not."""
        stated = [(given.polynomial, given.fact.op) for given in self.problem.givens[1:] if given.fact]
        for k, x in zip(self.places, self.variables, strict=True):
            if -1 not in (signs := goal.case.signs(self.problem.atoms[k])):
                stated.append((x, "le0" if 0 in signs else "lt0"))
        for polynomial, op in stated:
            orbit = self.orbit(polynomial)
            if len(orbit) == 1:
                yield literal(op, -self.restated(polynomial))
            elif len(orbit) == 3 and op != "eq0" and all((image, op) in stated for image in orbit):
                yield from ((less if op == "lt0" else at_most)(0, self.restated(e)) for e in _elementary(orbit))


def _in_elementary_functions(goal: Subgoal) -> Proof | None:
    with suppress(TooLarge):
        problem = PolynomialCase(goal.case, goal.target) if goal.is_inequality else None
        places = [k for k, atom in enumerate(problem.atoms) if atom.free] if problem else []
        if not problem or len(places) != 3 or any(problem.atoms[k].op != "var" for k in places):
            return None
        symmetry, target = _Symmetry(problem, places), problem.givens[0].polynomial
        if len(symmetry.orbit(target)) == 1:
            givens = [_REAL, *dict.fromkeys(symmetry.consequences(goal))]
            conclusion = negate(literal(goal.target.op, -symmetry.restated(target)))
            values = {x: problem.term(terms_of(e)) for x, e in zip(_NAMES, symmetry.sums, strict=True)}
            return with_lemma(goal, givens, conclusion, values, partial(by_z3, share=_Z3_SHARE))
    return None


def by_symmetric_functions(goal: Subgoal) -> Proof | None:
    if len(goal.case.variables) != len(_NAMES):
        return None
    unclear = (fact for fact in goal.case.facts if fact is not goal.target and has_divisors(fact))
    return simplified(goal, _in_elementary_functions, (*unclear, goal.target))
