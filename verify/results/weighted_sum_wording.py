"""A weighted sum of inequalities, set out as a paper would."""

from collections.abc import Iterator

from lemmacheck.verify.results.phrases import formula
from lemmacheck.verify.search.theories.vectors.classics import squared_length
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.operations import compare
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term

_MOST_LINES, _SAMPLE_LINES = 30, 6  # nobody adds up a longer list by hand, so a few show its kind


def weighted_sum_lines(step: WeightedSum, goal: Term) -> Iterator[str]:
    """An equation between vectors is simply put in, so its weight is not shown."""
    equations = [fact for weight, fact in step.facts if weight.sort != REAL]
    rows = [(weight, fact) for weight, fact in step.facts if weight.sort == REAL]
    rows += [(weight, compare(ZERO, "<=", squared_length(x))) for weight, x in step.squares]
    given = " and ".join(map(formula, equations)) if len(equations) <= 3 else f"the {len(equations)} equations"
    opening = f"With {given} put in, " if equations else ""
    if not rows:
        yield f"{opening}{'e' if opening else 'E'}xpanding both sides gives {formula(goal)}."
        return
    if len(rows) == 1 and not equations and rows[0][0].op == "num":
        yield f"So {formula(goal)}" + ("." if step.facts else ", as a square is never negative.")
        return
    yield f"{opening}{'a' if opening else 'A'}dd up:"
    shown = rows if len(rows) <= _MOST_LINES else rows[:_SAMPLE_LINES]
    yield from (f"  {formula(fact)}" + f", times {formula(weight)}" * (weight is not ONE) for weight, fact in shown)
    if len(rows) > len(shown):
        yield f"  and {len(rows) - len(shown)} more, which the certificate lists"
    yield f"The sum gives {formula(goal)}."
