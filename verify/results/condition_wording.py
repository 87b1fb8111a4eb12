"""Conditions with sorts, as a written proof states them."""

from collections.abc import Iterable

from lemmacheck.verify.results.phrases import formula, listed
from lemmacheck.verify.results.tidying import tidied
from lemmacheck.verify.trusted.written.binding import rebuilt
from lemmacheck.verify.trusted.written.operations import FALSE, TRUE, all_of, any_of, conjuncts, negate
from lemmacheck.verify.trusted.written.tree import Term, subterms


def is_about_existence(condition: Term) -> bool:
    """Whether it only says that something is defined, which a written proof passes over."""
    if condition.op in ("and", "or", "forall", "lambda"):
        return all(map(is_about_existence, condition.args[-1:] if condition.op != "and" else condition.args))
    return condition.op in ("finite", "real", "integer", "!=")


def _without_trivia(condition: Term) -> Term:
    """Without the parts, such as 2 != 0 and n < n, that are true or false at a glance."""
    if condition.op in ("and", "or"):
        parts = list(map(_without_trivia, condition.args))
        return all_of(*parts) if condition.op == "and" else any_of(*parts)
    if condition.op == "forall" and (body := condition.args[1].args[0]).op == "and":
        stated = [part for part in body.args if part.op not in ("finite", "real")] or body.args
        return rebuilt(condition, [condition.args[0], rebuilt(condition.args[1], [all_of(*stated)])])
    if condition.op in ("<", "<=", "==") and condition.args[0] is condition.args[1]:
        return FALSE if condition.op == "<" else TRUE
    is_numerical = condition.op in ("!=", "integer") and all(tidied(arg).op == "num" for arg in condition.args)
    return TRUE if is_numerical and len(set(map(tidied, condition.args))) == len(condition.args) else condition


def _is_domain_of_a_power(condition: Term) -> bool:
    """Such as `0 < x or (x == 0 and 0 <= p) or (x < 0 and p in Z)`, perhaps for all x of a range."""
    choices = (part for part in subterms(condition) if part.op == "or" and part.args[1:])
    return any(part.op == "integer" for choice in choices for part in conjuncts(choice.args[-1]))


def worth_saying(conditions: Iterable[Term]) -> list[Term]:
    parts = dict.fromkeys(part for each in conditions for part in conjuncts(_without_trivia(each)))
    said = [part for part in parts if part.op not in ("finite", "real") and part is not TRUE]
    return [part for part in said if not _is_domain_of_a_power(part)] or said


def _phrase(condition: Term) -> str:
    """`n < k or C` as "C if k <= n"."""
    if condition is FALSE:
        return "there is a contradiction"
    if condition.op == "or" and all(part.op == "<" for part in condition.args[:-1]):
        return f"{formula(condition.args[-1])} if {listed([formula(negate(part)) for part in condition.args[:-1]])}"
    return formula(condition)


def spoken(conditions: Iterable[Term]) -> str:
    return listed(list(map(_phrase, worth_saying(conditions))))


def range_of(facts: Iterable[Term]) -> str:
    """What follows "Fix any i", such as " from 1 to n"."""
    parts = conjuncts(*facts)
    bounds = [part for part in parts if part.op != "integer"]
    if len(parts) == 3 and [part.op for part in bounds] == ["<=", "<="] and bounds[0].args[1] is bounds[1].args[0]:
        return f" from {formula(bounds[0].args[0])} to {formula(bounds[1].args[1])}"
    return f" with {ranges}" if (ranges := spoken(bounds)) else ""
