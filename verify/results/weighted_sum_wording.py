"""A weighted sum of inequalities, set out as a paper would."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.vectors.classics import squared_length
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.binding import rebuilt
from lemmacheck.verify.trusted.written.operations import make, times, total
from lemmacheck.verify.trusted.written.printing import brief
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Term, number, subterms

_LONGEST_FORMULA, _MOST_LINES = 240, 12


def _is_nothing(term: Term) -> bool:
    return term is ZERO or (term.op in ("mul", "div") and _is_nothing(term.args[0]))


def tidied(term: Term) -> Term:
    """Without the factors -1 and the terms 0 that normal forms and theorems leave. It is only for printing."""
    done: dict[Term, Term] = {}
    for part in subterms(term):
        args = [done[arg] for arg in part.args]
        if part.op == "mul" and args[0] is number(-1):
            done[part] = make("neg", times(*args[1:]))
        elif part.op == "add":
            done[part] = total((arg for arg in args if not _is_nothing(arg)), part.sort)
        else:
            done[part] = rebuilt(part, args)
    return done[term]


def _text(term: Term) -> str:
    return brief(tidied(term), _LONGEST_FORMULA)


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
