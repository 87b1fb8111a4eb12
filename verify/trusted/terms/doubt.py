"""Where something may go wrong: a set of points that is known only from outside."""

from __future__ import annotations

from typing import Never

from lemmacheck.verify.trusted.terms.logic import FALSE, all_of, any_of
from lemmacheck.verify.trusted.terms.tree import Expr


class Doubt:
    """Holds every point at which something goes wrong, and perhaps others.

    It can be added to a case, and it can be shown to hold at no point. It is not a formula: it has no negation, and
    that nothing goes wrong does not make it empty.
    """

    __slots__ = ("_cover",)

    def __init__(self, cover: Expr) -> None:
        self._cover = cover

    def __bool__(self) -> Never:
        raise TypeError("a doubt is neither true nor false")

    @property
    def cover(self) -> Expr:
        """A formula that is true at all its points. It may be assumed or refuted, and nothing else."""
        return self._cover

    @property
    def is_nowhere(self) -> bool:
        """Whether its form alone shows that nothing goes wrong."""
        return self._cover is FALSE

    def within(self, *conditions: Expr) -> Doubt:
        return Doubt(all_of(*conditions, self._cover))


def as_assumption(part: Expr | Doubt) -> Expr:
    return part.cover if isinstance(part, Doubt) else part


def either(*parts: Expr | Doubt) -> Doubt:
    """Where one of the doubts holds, or one of the formulas is true."""
    return Doubt(any_of(*map(as_assumption, parts)))
