"""A proof of a claim with sorts: a tree of inferences, whose leaves are ordinary statements for the kernel."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import get_args

from flint import ctx
from msgspec.structs import astuple

from lemmacheck.verify.trusted.kernel.case import PRECISION
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.reductions.problem import HOLDS, Goal, Problem, Status
from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.theories import calculus, limits, logic, scalars, theorems, weighted_sums
from lemmacheck.verify.trusted.theories.chance import dependence, integrability, laws
from lemmacheck.verify.trusted.theories.definedness import necessary, sufficient
from lemmacheck.verify.trusted.theories.problem import SortedProblem, SortedReduction, sizes_in
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, compare, conjuncts, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import OPENED, Term, variable

AnyInference = (
    logic.AlreadyKnown
    | logic.Have
    | logic.Either
    | logic.InTurn
    | logic.Unless
    | logic.Without
    | logic.Named
    | logic.Generic
    | logic.Specialise
    | logic.Inductive
    | logic.Rewrite
    | scalars.Scalar
    | theorems.Apply
    | calculus.Regular
    | limits.Expanded
    | limits.Converges
    | weighted_sums.WeightedSum
    | dependence.Grouping
    | dependence.Unaffected
    | dependence.PullOut
    | dependence.Tower
    | dependence.ConditionalSign
    | integrability.Integrable
    | laws.UnderLaws
    | laws.Support
)
INFERENCES: tuple[type[Inference], ...] = get_args(AnyInference)


def sequent_of(problem: SortedProblem) -> Sequent:
    require(not problem.unknowns, "the claim has unknowns")
    sequent = Sequent((), TRUE, sizes_in(*problem.givens, *problem.links), problem.lemmas)
    givens = conjuncts(*problem.givens)
    for size in map(variable, sequent.sizes):
        require({make("integer", size), compare(1, "<=", size)} <= {*givens}, "a size is not a positive integer")
    integers = [given for given in givens if given.op == "integer" and given.args[0].op == "var"]
    sequent = sequent.adding(*integers, *(necessary(given, frozenset(integers)) for given in givens))
    return sequent.showing(all_of(*(sufficient(link, frozenset(sequent.facts)) for link in problem.links)))


@lru_cache(maxsize=16384)
def _is_fit(term: Term) -> bool:
    is_reserved = any(symbol.name.startswith(OPENED) for symbol in term.free)
    return not (term.loose or is_reserved or asks_the_kernel(term)) and plain(term) is term


def _terms_in(data: object) -> Iterator[Term]:
    if isinstance(data, tuple):
        for part in data:
            yield from _terms_in(part)
    elif isinstance(data, Term):
        yield data
    else:
        require(isinstance(data, int | str), "an inference holds something that is not data")


@lru_cache(maxsize=2048)
def _premises(sequent: Sequent, inference: Inference) -> tuple[Sequent | Statement, ...]:
    """Remembered, since a proof is walked several times between its search and its wording."""
    with ctx.workprec(PRECISION):
        return tuple(x for x in inference.premises(sequent) if isinstance(x, Statement) or x.goal is not TRUE)


def premises_of(sequent: Sequent, inference: Inference) -> list[Sequent | Statement]:
    """What is left to show. Raises Rejected unless the inference fits the sequent."""
    require(type(inference) in INFERENCES, "not an inference")
    try:
        for term in _terms_in(astuple(inference)):
            require(_is_fit(term) and sizes_in(term) <= sequent.sizes, "an inference holds a malformed term")
        return list(_premises(sequent, inference))
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise Rejected(f"the inference could not be carried out: {error!r}") from error


def walk(
    start: Sequent, inferences: Sequence[Inference]
) -> Iterator[tuple[Sequent, Inference, list[Sequent | Statement]]]:
    """Each inference with its sequent and its premises. The proof of a premise follows that of the one before it."""
    pending = [start] * (start.goal is not TRUE)
    for inference in inferences:
        require(pending, "an inference is left over")
        premises = premises_of(sequent := pending.pop(), inference)
        pending += [each for each in reversed(premises) if isinstance(each, Sequent)]
        yield sequent, inference, premises
    require(not pending, "a premise has no proof")


class Deduction(SortedReduction, frozen=True):
    """Shows that the claim holds wherever its givens do."""

    inferences: tuple[AnyInference, ...]

    def goals(self, problem: SortedProblem) -> list[Goal]:
        premises = (each for _, _, found in walk(sequent_of(problem), self.inferences) for each in found)
        return [Goal(Problem(each), HOLDS) for each in premises if isinstance(each, Statement)]

    def status(self, last: Status) -> Status:
        return "holds"

    def trusted(self, problem: SortedProblem) -> list[str]:
        return [item for inference in self.inferences for item in inference.trusted()]
