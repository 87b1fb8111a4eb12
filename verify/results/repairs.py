"""Evidence for what would have been true: the best constant, and the range on which a refuted claim holds."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from flint import ctx

from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.deadline import OutOfTime, off_the_clock
from lemmacheck.verify.search.quantified.best_constant import Sharpening
from lemmacheck.verify.search.quantified.solver import Solver
from lemmacheck.verify.search.quantified.true_ranges import true_range
from lemmacheck.verify.search.settle import SEARCH_BITS
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.derivation.best import Enclosure, enclose
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion, Support
from lemmacheck.verify.trusted.derivation.sorted_conclusion import AnyConclusion, AnyProblem
from lemmacheck.verify.trusted.kernel.core import Counterexample, Values
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.verdict import narrowed
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.printing import as_decimal, to_text

if TYPE_CHECKING:
    from lemmacheck.verify.search.theories.constants import SortedSharpening

RANGE_SECONDS = 0.5


class Constant(NamedTuple):
    """What was found about a problem's one unknown."""

    conclusion: AnyConclusion | None = None  # that some value serves, that none does, or that the problem is ill-posed
    enclosure: Enclosure | None = None  # of the best value
    guess: str = ""  # a closed form for it


def _with_sorts(solver: Solver, problem: SortedProblem, digits: int) -> "SortedSharpening":
    with off_the_clock():
        from lemmacheck.verify.search.theories.constants import SortedSharpening
        from lemmacheck.verify.search.theories.strategy import SortedSolver
    return SortedSharpening(SortedSolver(solver), problem, digits)


def _sharpened(solver: Solver, problem: AnyProblem, digits: int) -> Constant:
    search = (
        _with_sorts(solver, problem, digits)
        if isinstance(problem, SortedProblem)
        else Sharpening(solver, problem, digits)
    )
    search.run()
    with suppress(Rejected):
        if bracket := search.bracket:
            found = enclose(problem, bracket)
            return Constant(found.serves, found, to_text(search.guess) if search.guess else "")
    return Constant(search.hopeless or search.serves)


def _restored(problem: AnyProblem, stored: certificate.Certificate) -> Constant:
    if "best" not in stored:
        return Constant(cache.concluded(problem, stored))
    found = enclose(problem, certificate.decode_bracket(problem, stored["best"]))
    return Constant(found.serves, found, str(stored["guess"] or ""))


def best_constant(solver: Solver, problem: AnyProblem, digits: int, seconds: float, folder: Path | None) -> Constant:
    # With more time the enclosure may come out narrower.
    entry = cache.entry(folder, problem, "best", digits, seconds)
    if recalled := entry.recall(lambda stored: _restored(problem, stored)):
        return recalled
    conclusion, enclosure, guess = found = _sharpened(solver, problem, digits)
    if enclosure:
        entry.keep(lambda: {"best": certificate.encode_enclosure(enclosure), "guess": guess})
    elif conclusion and conclusion.status != "proved":
        entry.keep(lambda: certificate.encode_conclusion(conclusion))
    return found


def _ranges(solver: Solver, problem: Problem, witness: Values) -> list[tuple[str, Conclusion]]:
    found = None
    with suppress(OutOfTime), solver.within(RANGE_SECONDS), ctx.workprec(SEARCH_BITS):
        found = true_range(solver, problem.statement, witness)
    if not found:
        return []
    given = chain(lifted(found.x), "<=" if found.side > 0 else ">=", as_decimal(found.bound))
    return [(to_text(given), found.conclusion)]


def range_for(solver: Solver, found: AnyConclusion | None, folder: Path | None) -> tuple[str, Support] | None:
    """For a statement that is false at a point: one more given, and a proof of the statement with it."""
    if not isinstance(found, Conclusion) or found.status != "refuted":
        return None
    if not isinstance(witness := found.evidence, Counterexample):
        return None
    solver.counterexamples.append(witness.point)
    problem, entry = found.problem, cache.entry(folder, found.problem, "range")
    recalled = entry.recall(
        lambda stored: [(text, cache.concluded(narrowed(problem, text), proof)) for text, proof in stored["ranges"]]
    )
    ranges = _ranges(solver, problem, witness.point) if recalled is None else recalled
    if recalled is None:
        entry.keep(lambda: {"ranges": [(text, certificate.encode_conclusion(proof)) for text, proof in ranges]})
    return next(((text, proof.evidence) for text, proof in ranges), None)
