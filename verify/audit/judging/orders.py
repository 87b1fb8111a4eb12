"""Steps that hold up to a constant: those with \\lesssim, and those whose right side has an O(...).

The hidden constants of the premises become one letter, and the step's own is a number times a power of that."""

import re
from contextlib import suppress

from lemmacheck.reports.audit.record import AuditStep
from lemmacheck.verify.audit.context.model import LatexRelation
from lemmacheck.verify.audit.judging.bench import Bench
from lemmacheck.verify.audit.judging.reading import Reading
from lemmacheck.verify.audit.judging.stretching import searched
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.written.tree import SortError

_HIDDEN = r"\mathit{hidden}"
_MULTIPLES = (1, 4, 1000)
_BIG_O = re.compile(
    r"(?<![A-Za-z\\])(?:\\(?:mathcal|mathscr|mathrm|tilde|widetilde)(?![A-Za-z])[\s{]*)*O[\s}]*"
    r"(?=(?:\\left|\\[bB]igg?l?)?\s*\()"
)


def _closes_at_the_end(latex: str) -> bool:
    depth = 0
    for k, letter in enumerate(latex):
        depth += (letter == "(") - (letter == ")")
        if letter == ")" and not depth:
            return not latex[k + 1 :].strip(" .,")
    return False


def with_a_constant(relation: LatexRelation, constant: str) -> LatexRelation | None:
    """None if it hides no constant, or if it says more than a bound does, as a = b + O(c) does."""
    left, sign, right, _ = relation
    if sign == r"\gtrsim":
        left, sign, right = right, r"\lesssim", left
    first = _BIG_O.match(right.strip())
    is_bound = sign in ("<", "<=") or (sign == "=" and first and _closes_at_the_end(right))
    if sign != r"\lesssim" and not (is_bound and _BIG_O.search(right)):
        return None
    left = _BIG_O.sub(lambda _: rf" {_HIDDEN} \cdot ", left)
    right = _BIG_O.sub(lambda _: " " if sign == r"\lesssim" else rf" {constant} \cdot ", right)
    return relation._replace(
        left=left, sign="<=", right=rf"{constant} \cdot ({right})" if sign == r"\lesssim" else right
    )


def up_to_a_constant(reading: Reading, seconds: float) -> AuditStep | None:
    situation, deadline = reading.situation, Deadline().within(seconds)
    facts = tuple(x._replace(relation=with_a_constant(x.relation, _HIDDEN) or x.relation) for x in situation.facts)
    is_inherited = facts != situation.facts or _BIG_O.search(situation.link.left)
    for multiple in _MULTIPLES:
        constant = rf"{multiple} \cdot (1 + {_HIDDEN})^2" if is_inherited else str(multiple)
        with suppress(FormulaError, SortError):
            if deadline.left > 0 and (link := with_a_constant(situation.link, constant)):
                changed = situation._replace(link=link, facts=facts, before=None, after=None)
                plain = Reading(changed, is_euclidean=reading.is_euclidean)
                if plain.orders.isdisjoint(symbol.name for symbol in plain.step.free):
                    if found := searched(Bench(plain), plain.step, deadline.left):
                        return found
    return None
