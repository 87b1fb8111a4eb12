"""The best constant: a value that is proved to serve, and an edge just beside it beyond which none does."""

from collections.abc import Iterable
from contextlib import suppress

from flint import arb, ctx, fmpq

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified import families
from lemmacheck.verify.search.quantified.bracketing import Bracketing
from lemmacheck.verify.search.quantified.network_constants import sharpen_network
from lemmacheck.verify.search.quantified.peak import Demand, RatioPeak, demands, peaks
from lemmacheck.verify.search.quantified.screening import neat, simplest_between, value_of
from lemmacheck.verify.search.quantified.solver import EFFORTS
from lemmacheck.verify.search.quantified.unknown_values import LADDER
from lemmacheck.verify.search.sampling.exact_points import exact_point
from lemmacheck.verify.search.sampling.simple_numbers import closed_forms
from lemmacheck.verify.trusted.derivation.best import beyond
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.reductions.arbitrary import Exhibit
from lemmacheck.verify.trusted.kernel.reductions.problem import EMPTY, FAILS, PROVED, REFUTED, Goal, Problem, Statuses
from lemmacheck.verify.trusted.terms.logic import less
from lemmacheck.verify.trusted.terms.tree import Expr, node, number

_SECONDS_FOR_EXACTNESS = 0.5


class Sharpening(Bracketing):
    """The search for the best constant: from its peaks if it enters linearly, and otherwise by bisection."""

    def run(self) -> None:
        with suppress(OutOfTime), self.solver.within(share=0.9), ctx.workprec(128 + 8 * self.digits):
            if sharpen_network(self) or self._is_hopeless(EMPTY | (FAILS - REFUTED)):
                return
            if linear := demands(self.problem, self.solver.seed):
                self.side, found = linear
                self._by_peaks(found)
            else:
                self._by_bisection()

    def _is_hopeless(self, ways: Statuses) -> bool:
        self.hopeless = self.hopeless or (None if self.serves else self.solver.solve(Goal(self.problem, ways), 0))
        return self.hopeless is not None

    def _by_peaks(self, found: list[Demand]) -> None:
        highest: list[RatioPeak] = []
        for effort in EFFORTS:
            highest += [peak for demand in found for peak in peaks(self.solver, self.problem, demand, 2 + 2 * effort)]
            if not highest:
                self._is_hopeless(REFUTED)
                return
            top = max(highest, key=lambda peak: peak.height.mid())
            if not top.height.is_finite():
                if not self._is_hopeless(REFUTED) and top.path:
                    self.hopeless = families.along(self.solver, self.problem, top.path, 1)
                return
            slack = abs(top.height).max(arb(10) ** -(4 * self.digits)) * arb(10) ** -(self.digits + 3)
            level = [peak for peak in highest if peak.exact and peak.height > top.height - slack]
            top = min(level, key=lambda peak: peak.exact.size if peak.exact else 0, default=top)
            refutations = len(self.solver.counterexamples)
            if self._settle(top, slack, effort) or self._is_hopeless(REFUTED):
                return
            # Without a higher peak in sight, fewer digits are better than none.
            if len(self.solver.counterexamples) == refutations and not self.serves:
                for digits in (3, 6):
                    if digits >= self.digits or not self.try_value(self.decimal(top.height + slack, digits, 1), effort):
                        break

    def _settle(self, top: RatioPeak, slack: arb, effort: int) -> bool:
        value, limits = self.side * top.height, [self.side * top.exact] if top.exact else []
        guesses = [
            *closed_forms(value, 4 * self.digits + 16),
            *limits,
            *(simplify(end, Evaluator({})) for end in limits),
        ]
        agreeing = [neat(guess) for guess in guesses if abs(value_of(guess) - value) < slack]
        self.guess = min(agreeing, key=lambda guess: guess.size, default=None)
        if self.guess and top.exact:
            # The longer the formula, the less likely a proof that touches it, and the less it is worth.
            with (
                suppress(OutOfTime),
                self.solver.within(_SECONDS_FOR_EXACTNESS * 3**effort * min(1, 8 / self.guess.size) ** 2),
            ):
                self.try_value(self.guess, effort)
            if self.safe is self.guess and self.rule_out(self.guess, top.path):
                return True
        edge = self.decimal(top.height - slack, self.digits, -1)
        path = top.path
        if top.point is not None:
            higher = less(self.side * edge, top.demand.ratio)
            path = exact_point(top.demand.region, (higher,), top.point, ties=False)
        self.rule_out(edge, path)
        # This value is very likely to serve, so its proof is not cut short.
        return self.try_value(self.decimal(top.height + slack, self.digits, 1), effort + 2) and self.edge is not None

    def _by_bisection(self) -> None:
        """For a constant that enters in any other way. It is exact only if the best value is a simple fraction."""
        results: dict[fmpq, Conclusion] = {}
        for value in (value for value in LADDER if abs(value).height_bits() < 32):
            if (
                len(results) == 4
                and all(r.status == "refuted" for r in results.values())
                and self._is_hopeless(REFUTED)
            ):
                return
            if len({found.status for found in results.values()}) < 2 and (found := self._test(value)):
                results[value] = found
        good, bad = ([v for v, found in results.items() if found.status == status] for status in ("proved", "refuted"))
        if not good or not bad:
            return
        safe, unsafe = min(((a, b) for a in good for b in bad), key=lambda pair: abs(pair[0] - pair[1]))
        self.side = 1 if safe > unsafe else -1
        self.try_value(number(safe), 1)
        # Each step takes a new function, and each digit several steps.
        digits = min(self.digits, 3) if self.problem.has_functions else self.digits
        with suppress(OutOfTime), self.solver.within(share=0.8):
            while abs(safe - unsafe) * 10**digits > max(abs(safe), fmpq(1, 10**digits)):
                if safe.height_bits() < 6 and unsafe.height_bits() < 5 and self._is_best(safe, results[unsafe]):
                    self.guess = number(safe)
                    return
                third = abs(safe - unsafe) / (16 if len(results) < 8 else 3)
                middle = simplest_between(min(safe, unsafe) + third, max(safe, unsafe) - third)
                if (found := self._test(middle)) is None:
                    break
                results[middle] = found
                if found.status == "refuted":
                    unsafe = middle
                elif self.try_value(number(middle), 1):
                    safe = middle
                else:
                    break
            else:
                self.guess = next(closed_forms(arb((safe + unsafe) / 2), 3 * self.digits), None) if digits > 6 else None
        self._defeat(unsafe, results[unsafe])

    def _at(self, value: fmpq, links: Iterable[Expr]) -> Problem:
        values = dict.fromkeys(self.problem.unknown_names, number(value))
        return self.problem._replace(unknowns=()).stating(self.problem.statement.givens, links, values)

    def _test(self, value: fmpq) -> Conclusion | None:
        goal = Goal(self._at(value, self.problem.statement.links), PROVED | REFUTED)
        return self.solver.solve(goal, 0) or self.solver.solve(goal, 1)

    def _is_best(self, safe: fmpq, refutation: Conclusion) -> bool:
        """A function for which the two sides meet is the likeliest to defeat every better value."""
        if self.problem.has_functions:
            strict = [node("lt0", *link.args) if link.op == "le0" else link for link in self.problem.statement.links]
            found = self.solver.solve(Goal(self._at(safe, strict), PROVED | REFUTED), 0)
            refutation = found if found and found.status == "refuted" else refutation
        return self._defeat(safe, refutation)

    def _defeat(self, edge: fmpq, refutation: Conclusion) -> bool:
        """The functions that refute one value are tried on all that are better than the edge."""
        better = beyond(self.problem, self.side, number(edge))
        if isinstance(refutation.ground, Exhibit):
            found = self.solver.by(better, refutation.ground, 0)
        else:
            found = families.defeat(self.solver, better, 0)
        if found:
            self.edge = number(edge), found
        return found is not None
