"""A deduction as a tree, and its pruning to the steps and lemmas that it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from lemmacheck.verify.runtime.deadline import OutOfTime
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.trusted.derivation.conclusion import Conclusion
from lemmacheck.verify.trusted.kernel.core import Statement
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories import logic
from lemmacheck.verify.trusted.theories.calculus import Regular
from lemmacheck.verify.trusted.theories.chance import dependence
from lemmacheck.verify.trusted.theories.chance.integrability import Integrable
from lemmacheck.verify.trusted.theories.chance.laws import Support, UnderLaws
from lemmacheck.verify.trusted.theories.deduction import AnyInference, premises_of
from lemmacheck.verify.trusted.theories.limits import Expanded
from lemmacheck.verify.trusted.theories.scalars import Scalar
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.theorems import Apply
from lemmacheck.verify.trusted.theories.weighted_sums import WeightedSum
from lemmacheck.verify.trusted.written.operations import FALSE, compare
from lemmacheck.verify.trusted.written.tree import Term, subterms

_TRIMMING_SECONDS = 0.25
_CONDITIONING = (dependence.PullOut, dependence.Tower, dependence.ConditionalSign, dependence.Unaffected)
_EVALUATING = (UnderLaws, Support, Regular, Expanded)
_FORWARD = (Apply, logic.Have, logic.Specialise, logic.Inductive, logic.Rewrite, *_CONDITIONING, *_EVALUATING)
_USES_NO_FACT = (*_FORWARD, logic.Either, logic.InTurn, logic.Unless, logic.Without, logic.Named, logic.Generic)


class ProofNode(NamedTuple):
    sequent: Sequent
    inference: AnyInference
    children: tuple[ProofNode, ...]
    leaves: tuple[Conclusion, ...]  # the kernel's, for this inference alone

    @property
    def added(self) -> tuple[Term, ...]:
        """The facts that the last child has, and this sequent has not."""
        later = self.children[-1].sequent.facts if self.children else ()
        return tuple(fact for fact in later if fact not in self.sequent.facts)

    @property
    def is_forward(self) -> bool:
        """Whether it only adds facts, after which the same goal is pursued."""
        return (
            isinstance(self.inference, _FORWARD)
            and bool(self.children)
            and self.children[-1].sequent.goal is self.sequent.goal
        )

    def flattened(self) -> Proved:
        proof = Proved((self.inference,), self.leaves)
        for child in self.children:
            proof = proof.then(child.flattened())
        return proof


def tree_of(start: Sequent, inferences: Sequence[AnyInference], leaves: Sequence[Conclusion]) -> ProofNode:
    """Raises Rejected unless each inference fits, and each leaf is about the statement that it is offered for."""
    steps, conclusions = iter(inferences), iter(leaves)

    def grown(sequent: Sequent) -> ProofNode:
        premises = premises_of(sequent, step := next(steps))
        own = [(each, next(conclusions)) for each in premises if isinstance(each, Statement)]
        if any(statement != found.problem.statement for statement, found in own):
            raise Rejected("a leaf has changed")
        children = tuple([grown(each) for each in premises if isinstance(each, Sequent)])
        return ProofNode(sequent, step, children, tuple(found for _, found in own))

    return grown(start)


def _cited(node: ProofNode) -> Iterator[Term]:
    """The conditions that the inference looks for among the facts."""
    match step := node.inference:
        case Scalar() | Expanded():
            yield from step.facts
        case Regular():
            yield from (fact for fact in node.sequent.facts if fact.args and fact.args[0].op == "lambda")
        case logic.AlreadyKnown():
            yield node.sequent.goal
        case WeightedSum():
            yield from (fact for _, fact in step.facts)
        case logic.Specialise() | dependence.Grouping() | dependence.Unaffected():
            yield step.fact
        case Integrable():
            yield from step.conditions
        case UnderLaws():
            yield from step.laws
        case Support():
            yield step.law
        case logic.Rewrite():
            yield from (compare(old, "==", new) for old, new in step.equations)
            yield from [step.subject] * (not step.is_goal)
        case _ if not isinstance(step, _USES_NO_FACT):
            yield from node.sequent.facts


def _parts(sequent: Sequent, conditions: Iterator[Term] | Sequence[Term]) -> set[Term]:
    normal = map(sequent.normal, conditions)
    return set(subterms(*normal, into=lambda part: part.args if part.op in ("and", "or") else ()))


def _trimmed(prover: Prover, node: ProofNode, doubtful: frozenset[Term]) -> ProofNode:
    """A leaf without those of the doubtful facts that it can do without."""
    with suppress(OutOfTime):
        for fact in node.inference.facts if isinstance(node.inference, Scalar) else ():
            if node.sequent.normal(fact) in doubtful and isinstance(step := node.inference, Scalar):
                step = replace(step, facts=tuple(other for other in step.facts if other is not fact))
                if found := prover.by(node.sequent, step):
                    node = node._replace(inference=step, leaves=found.leaves)
    return node


def _needed(prover: Prover, node: ProofNode, doubtful: frozenset[Term]) -> tuple[ProofNode, set[Term]]:
    """The pruned tree, and the normal forms of the facts that it uses. A doubtful fact's source is one that the
    record would name."""
    node, sequent = _trimmed(prover, node, doubtful), node.sequent
    needs, children = _parts(sequent, _cited(node)), list(node.children)
    if children:
        new = children[-1].sequent.known - sequent.known if node.is_forward else frozenset()
        children[-1], later = _needed(prover, children[-1], doubtful | new if node.inference.trusted() else doubtful)
        is_same_algebra = children[-1].sequent.normaliser is node.children[-1].sequent.normaliser is sequent.normaliser
        if node.is_forward and is_same_algebra and new.isdisjoint({FALSE, *later}):
            return children[-1], later
        needs |= later
    for k, child in enumerate(children[:-1]):
        children[k], earlier = _needed(prover, child, doubtful)
        needs |= earlier
    return node._replace(children=tuple(children)), needs


def pruned(prover: Prover, start: Sequent, proof: Proved) -> Proved:
    """Search gathers facts freely, but an argument should credit only those that it uses."""
    with suppress(OutOfTime, Rejected, StopIteration):
        tree, shorter = tree_of(start, *proof), proof
        with prover.solver.within(_TRIMMING_SECONDS):
            shorter = _needed(prover, tree, frozenset())[0].flattened()
        return tree_of(start, *shorter).flattened()
    return proof
