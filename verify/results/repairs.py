"""What would have been true: the best constant, and the range on which a refuted claim holds."""

from contextlib import suppress
from pathlib import Path

from flint import ctx

from lemmacheck.numerics.certified.decimals import outward
from lemmacheck.reports.record import Best, ClaimResult
from lemmacheck.verify.results import reduction_wording
from lemmacheck.verify.results.deriving import checked
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.quantified.best_constant import Sharpening
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.true_ranges import true_range
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.best import Enclosure, enclose
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.core import Statement, Values
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.syntax.parser import parse_condition, parse_term
from lemmacheck.verify.trusted.terms.logic import meaning
from lemmacheck.verify.trusted.terms.printing import as_decimal, to_text
from lemmacheck.verify.trusted.terms.tree import Expr, node

RANGE_SECONDS = 0.5


def _bounds(value: Expr, digits: int) -> tuple[str, str]:
    with ctx.workprec(64 + 4 * digits):
        return outward(value.value if value.op == "num" else Evaluator({}).enclose(value), digits)


def _best(name: Expr, found: Enclosure, guess: Expr | None, digits: int) -> Best:
    low, high = (found.edge, found.safe)[:: found.side]
    form = found.safe if found.safe is found.edge else guess
    return Best(
        name=name.value,
        lower=_bounds(low, digits)[0],
        upper=_bounds(high, digits)[1],
        closed_form=to_text(form) if form else "",
        exact=found.safe is found.edge,
        side="least" if found.side > 0 else "greatest",
        safe=to_text(as_decimal(found.safe)),
    )


class BestConstant:
    """Looks for the best value of a problem's one unknown."""

    def __init__(self, solver: Solver, problem: Problem, digits: int, seconds: float, folder: Path | None) -> None:
        self._problem, self._digits = problem, digits
        self._enclosure: Enclosure | None = None
        self._guess: Expr | None = None
        # With more time the enclosure may come out narrower.
        entry = cache.entry(folder, problem, "best", digits, seconds)
        self.conclusion = entry.recall(self._restore)
        if self.conclusion is None:
            self.conclusion = self._search(solver)
            if self._enclosure or (self.conclusion and self.conclusion.status != "proved"):
                entry.keep(self._stored)

    def _search(self, solver: Solver) -> Conclusion | None:
        search = Sharpening(solver, self._problem, self._digits)
        search.run()
        self._guess = search.guess
        with suppress(Rejected):
            self._enclosure = enclose(self._problem, bracket) if (bracket := search.bracket) else None
        return self._enclosure.serves if self._enclosure else checked(self._problem, search.hopeless or search.serves)

    def _stored(self) -> certificate.Certificate | None:
        if self._enclosure:
            return {
                "best": certificate.encode_enclosure(self._enclosure),
                "guess": self._guess and to_text(self._guess),
            }
        return self.conclusion and certificate.encode_conclusion(self.conclusion)

    def _restore(self, stored: certificate.Certificate) -> Conclusion:
        if "best" not in stored:
            return cache.concluded(self._problem, stored)
        self._guess = parse_term(str(stored["guess"])) if stored["guess"] else None
        self._enclosure = enclose(self._problem, certificate.decode_bracket(self._problem, stored["best"]))
        return self._enclosure.serves

    def report(self, result: ClaimResult) -> None:
        name, found = self._problem.unknowns[0].name, self._enclosure
        if found:
            result.best = _best(name, found, self._guess, self._digits)
            result.best.printed = result.constant.get(name.value, "")
            _attach(result, "best", certificate.encode_enclosure(found), found.serves, found.fails)
        elif self.conclusion and self.conclusion.status == "refuted" and result.constant.get(name.value):
            result.hopeless = reduction_wording.reason(self.conclusion)
            _attach(result, "hopeless", certificate.encode_conclusion(self.conclusion), self.conclusion)


def _attach(result: ClaimResult, key: str, stored: certificate.Certificate, *grounds: Conclusion) -> None:
    result.certificate = {**(result.certificate or {}), key: stored}
    result.trusted = list(dict.fromkeys([*result.trusted, *reduction_wording.trusted(*grounds)]))


def proved_on_range(problem: Problem, holds_for: str, stored: certificate.Certificate) -> Conclusion:
    givens = (*problem.statement.givens, meaning(parse_condition(holds_for)))
    found = cache.concluded(problem.stating(givens, problem.statement.links), stored)
    require(found.verdict == "proved", f"the certificate shows that it is {found.verdict}")
    return found


def _range(solver: Solver, statement: Statement, witness: Values) -> list[tuple[str, Conclusion]]:
    found = None
    with suppress(OutOfTime), solver.within(RANGE_SECONDS), ctx.workprec(SEARCH_BITS):
        found = true_range(solver, statement, witness)
    if not found:
        return []
    given = node("chain", found.x, as_decimal(found.bound), value=("<=" if found.side > 0 else ">=",))
    return [(to_text(given), found.conclusion)]


def add_range(result: ClaimResult, solver: Solver, statement: Statement, witness: Values, folder: Path | None) -> None:
    problem = Problem(statement)
    entry = cache.entry(folder, problem, "range")
    recalled = entry.recall(
        lambda stored: [(text, proved_on_range(problem, text, proof)) for text, proof in stored["ranges"]]
    )
    found = _range(solver, statement, witness) if recalled is None else recalled
    if recalled is None:
        entry.keep(lambda: {"ranges": [(text, certificate.encode_conclusion(proof)) for text, proof in found]})
    for text, conclusion in found:
        result.holds_for = text
        _attach(result, "range", certificate.encode_conclusion(conclusion), conclusion)
