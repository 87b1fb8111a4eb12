"""The highest point of a term with a network in it, by the gradient attack."""

from collections.abc import Callable

import numpy as np

from lemmacheck.verify.search.sampling.balls import SamplePoint
from lemmacheck.verify.search.tactics.networks.attack import Attack
from lemmacheck.verify.search.tactics.networks.witnesses import ExactBox
from lemmacheck.verify.trusted.kernel.batched.clipping import Junction
from lemmacheck.verify.trusted.kernel.batched.propagating import question_of
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.tree import Expr, node


def highest_by_gradients(term: Expr, region: Case, digits: int) -> Callable[[list[SamplePoint]], dict[Expr, Expr]]:
    """A function from hints to an exact point, whose height has about so many digits of the greatest. With hints, it
    looks only near them. Raises Rejected unless bounds can be propagated through the term."""
    case = region.adding(node("le0", -term))
    require(not case.is_evidently_empty, "the term is negative")
    question, precision = question_of(case), 10.0 ** -(digits + 2)
    *constraints, target = question.formula.parts
    require(target != Junction("and", ()), "the term may be undefined")
    attack, box = Attack(question, target, Junction("and", tuple(constraints))), ExactBox(case, question)

    def highest(hints: list[SamplePoint]) -> dict[Expr, Expr]:
        starts = [np.array([float(hint[x]) for x in question.variables]) for hint in hints]
        score, point = attack.deepest(starts, precision)
        return dict(next(box.near(point, attack, score + precision * abs(score)), box.rounded(point, 18)))

    return highest
