"""A weighted sum of inequalities, set out as a paper would."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.vectors.classics import squared_length
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.printing import brief
from lemmacheck.verify.trusted.written.tree import REAL, Term

_LONGEST_FORMULA, _MOST_LINES = 240, 12


def _text(term: Term) -> str:
    return brief(term, _LONGEST_FORMULA)


def weighted_sum_lines(step: WeightedSum, goal: Term) -> Iterator[str]:
    """An equation between vectors is simply put in, so its weight is not shown."""
    equations = [_text(fact) for weight, fact in step.facts if weight.sort != REAL]
    rows = [(weight, _text(fact)) for weight, fact in step.facts if weight.sort == REAL]
    rows += [(weight, f"0 <= {_text(squared_length(x))}") for weight, x in step.squares]
    given = " and ".join(equations) if len(equations) <= _MOST_LINES // 4 else f"the {len(equations)} equations"
    opening = f"With {given} put in, " if equations else ""
    if not rows:
        yield f"{opening}{'e' if opening else 'E'}xpanding both sides gives {_text(goal)}."
        return
    yield f"{opening}{'a' if opening else 'A'}dd up, with these weights:"
    yield from (f"  {_text(weight)} times [{fact}]" for weight, fact in rows[:_MOST_LINES])
    if rows[_MOST_LINES:]:
        yield f"  and {len(rows) - _MOST_LINES} more, which the certificate lists"
    yield f"The sum gives {_text(goal)}."
