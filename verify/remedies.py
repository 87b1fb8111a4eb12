"""What would have been true: the best constant, and the range on which a refuted claim holds."""

from contextlib import suppress

from flint import ctx

from lemmacheck.numerics.decimals import outward
from lemmacheck.reports.record import Best, ClaimResult
from lemmacheck.verify import certificate, narrating
from lemmacheck.verify.deriving import checked
from lemmacheck.verify.kernel.core import Statement, Values
from lemmacheck.verify.kernel.evaluator import Evaluator
from lemmacheck.verify.kernel.reductions.best import Enclosure, enclose
from lemmacheck.verify.kernel.reductions.conclusion import Conclusion
from lemmacheck.verify.kernel.reductions.problem import Problem
from lemmacheck.verify.kernel.rules.step import Rejected
from lemmacheck.verify.language.printing import as_decimal, to_text
from lemmacheck.verify.language.tree import Expr, node
from lemmacheck.verify.provers.clock import OutOfTime
from lemmacheck.verify.provers.quantified.ranges import true_range
from lemmacheck.verify.provers.quantified.sharpening import Sharpening
from lemmacheck.verify.provers.quantified.solver import Solver
from lemmacheck.verify.provers.settle import SEARCH_BITS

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

    def __init__(self, solver: Solver, problem: Problem, digits: int) -> None:
        self._problem, self._digits = problem, digits
        self._search = Sharpening(solver, problem, digits)
        self._search.run()
        self._enclosure: Enclosure | None = None
        with suppress(Rejected):
            self._enclosure = enclose(problem, bracket) if (bracket := self._search.bracket) else None
        self.conclusion: Conclusion | None = (
            self._enclosure.serves
            if self._enclosure
            else checked(problem, self._search.hopeless or self._search.serves)
        )

    def report(self, result: ClaimResult) -> None:
        name, found = self._problem.unknowns[0].name, self._enclosure
        if found:
            result.best = _best(name, found, self._search.guess, self._digits)
            result.best.printed = result.constant.get(name.value, "")
            _attach(result, "best", certificate.encode_enclosure(found), found.serves, found.fails)
        elif self.conclusion and self.conclusion.status == "refuted" and result.constant.get(name.value):
            result.hopeless = narrating.reason(self.conclusion)
            _attach(result, "hopeless", certificate.encode_conclusion(self.conclusion), self.conclusion)


def _attach(result: ClaimResult, key: str, stored: certificate.Certificate, *grounds: Conclusion) -> None:
    result.certificate = {**(result.certificate or {}), key: stored}
    result.trusted = list(dict.fromkeys([*result.trusted, *narrating.trusted(*grounds)]))


def add_range(result: ClaimResult, solver: Solver, statement: Statement, witness: Values) -> None:
    found = None
    with suppress(OutOfTime), solver.within(RANGE_SECONDS), ctx.workprec(SEARCH_BITS):
        found = true_range(solver, statement, witness)
    if found:
        result.holds_for = to_text(
            node("chain", found.x, as_decimal(found.bound), value=("<=" if found.side > 0 else ">=",))
        )
        _attach(result, "range", certificate.encode_conclusion(found.conclusion), found.conclusion)
