"""How large a formula may be. Reading happens where no time-out protects it, so each limit is a quick refusal."""

from functools import lru_cache

from lemmacheck.verify.trusted.terms.tree import Expr, subterms
from lemmacheck.verify.trusted.written.lowering import MOST_PARTS
from lemmacheck.verify.trusted.written.tree import SortError
from lemmacheck.verify.trusted.written.tree import allow_deep_trees as allow_deep_trees

LONGEST_FORMULA = 2_000_000  # characters
DEEPEST_NESTING = 200  # brackets
DEEPEST_TREE = 4 * DEEPEST_NESTING
LONGEST_NAME = 100
MOST_VARIABLES = 1000
MOST_DIGITS = 50_000  # of a number, its exponent included
MOST_USES = 10_000  # of definitions


@lru_cache(maxsize=256)
def parts_in(expr: Expr) -> int:
    return sum(1 for _ in subterms(expr))


class Tally:
    """What one formula makes the parser write out. A few short definitions can double that again and again."""

    def __init__(self) -> None:
        self._uses = self._parts = 0

    def add(self, uses: int, parts: int) -> None:
        self._uses, self._parts = self._uses + uses, self._parts + parts
        if self._uses > MOST_USES or self._parts > MOST_PARTS:
            size = f"{MOST_USES:,} uses of definitions" if self._uses > MOST_USES else f"{MOST_PARTS:,} parts"
            raise SortError(f"written out, the formula has more than {size}", "split it into smaller claims")
