"""A proof that a reader can check by hand, for a case that Z3 closed. It is only told; the certificate keeps Z3's."""

from contextlib import suppress
from time import perf_counter

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime
from lemmacheck.verify.search.stages import give_up
from lemmacheck.verify.search.subgoal import SearchState, Subgoal
from lemmacheck.verify.search.tactics.algebra.certificates import by_completing_squares, by_products
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import Expr, subterms

_LARGEST_CASE = 120  # parts; the multipliers of a larger one would be no easier to read
_LONGEST_NUMERALS = 48  # bits, of all together. With more, Z3's simplex method may overrun its time-out by far.
_SECONDS, _SECONDS_ON_THE_CLOCK = 0.2, 2


def _scales_the_goal(proof: Proof, target: Expr) -> bool:
    """By something that varies, which a reader would have to see is positive wherever the goal fails."""
    parts = proof.step.parts if isinstance(proof.step, Combine) else ()
    return any(weight.free for weight, fact in parts if fact is target)


def with_multipliers(case: Case, target: Expr) -> Proof | None:
    if target not in case.facts or sum(fact.size for fact in case.facts) > _LARGEST_CASE:
        return None
    if sum(x.value.height_bits() for x in subterms(*case.facts) if x.op == "num") > _LONGEST_NUMERALS:
        return None
    deadline = Deadline(wall=perf_counter() + _SECONDS_ON_THE_CLOCK).within(_SECONDS)
    search = SearchState(Statement(case.facts, ()), give_up, lambda point: None, 0, deadline)
    with suppress(OutOfTime, Rejected):
        goal = Subgoal(search, case, target, 0)
        if (proof := by_completing_squares(goal) or by_products(goal)) and not _scales_the_goal(proof, target):
            return proof
    return None
