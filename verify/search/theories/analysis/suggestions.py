"""What the claim itself says of a term, which is the best guess at a bound or a value for it."""

from collections.abc import Iterator

from lemmacheck.verify.search.theories.functionals.functional import outermost
from lemmacheck.verify.search.theories.functionals.tangents import solved_for
from lemmacheck.verify.search.theories.prover import Prover
from lemmacheck.verify.trusted.theories.normal_form import normaliser
from lemmacheck.verify.trusted.written.operations import conjuncts
from lemmacheck.verify.trusted.written.tree import REAL, Term


def suggested_values(prover: Prover, term: Term) -> Iterator[Term]:
    normal = normaliser().normal
    for goal in dict.fromkeys(part for each in prover.goals_above for part in conjuncts(each)):
        if goal.op in ("<", "<=", "==") and goal.args[0].sort == REAL:
            spellings = (x for x in outermost(goal) if x.op == term.op and normal(x) is normal(term))
            yield from filter(None, (solved_for(each, *goal.args) for each in spellings))
