"""Rules for networks that are kept as layers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lemmacheck.verify.trusted.kernel import memo
from lemmacheck.verify.trusted.kernel.case import Case, case_of
from lemmacheck.verify.trusted.kernel.step import Step, require
from lemmacheck.verify.trusted.terms.logic import all_of
from lemmacheck.verify.trusted.terms.wiring import as_formula, can_be_written_out, networks_in

if TYPE_CHECKING:
    from lemmacheck.numerics.certified.quadratic_models import Floats
    from lemmacheck.verify.trusted.kernel.batched.circuits import Indices
    from lemmacheck.verify.trusted.kernel.batched.propagating import Outlook


class Propagation(Step, frozen=True):
    """Branch and bound on a bounded case, with bounds that are propagated through its terms a layer at a time."""

    order: int  # 1 for linear bounds, and 2 for quadratic ones
    moves: str  # these two as `MoveTree` writes them
    advice: str

    def trusted(self) -> tuple[str, ...]:
        return ("IEEE 754 arithmetic in NumPy",)

    def subcases(self, case: Case) -> list[Case]:
        # numpy is loaded only for the claims that need it.
        from lemmacheck.verify.trusted.kernel.batched import moves, propagating

        moves.follow(propagating.question_of(case), self.order, self.moves, self.advice)
        return []


class Propagating:
    """A propagation in progress. Search chooses its moves, but cannot reach its boxes."""

    __slots__ = ("_case", "_order", "_tree")

    def __init__(self, case: Case, order: int) -> None:
        from lemmacheck.verify.trusted.kernel.batched import moves, propagating

        self._case, self._order, self._tree = case, order, moves.MoveTree(propagating.question_of(case), order)

    @property
    def is_finished(self) -> bool:
        return self._tree.is_finished

    def bound(self) -> Outlook:
        return self._tree.bound()

    def move(self, moves: Indices, turns: Floats, advice: list[bytes]) -> Indices:
        return self._tree.move(moves, turns, advice)

    def step(self) -> Propagation:
        """The finished step, which the kernel will not check again."""
        require(self.is_finished, "boxes are left")
        step = Propagation(self._order, *self._tree.written())
        memo.vouch(self._case, step)
        return step


class AsFormulas(Step, frozen=True):
    """Each network is replaced by its formula, on which the other rules can work."""

    def subcases(self, case: Case) -> list[Case]:
        require(networks_in(*case.facts) and can_be_written_out(*case.facts), "no network can be written out")
        return [case_of([as_formula(all_of(*case.facts))])]
