"""Takes out of a finished proof the lemmas and the cases that it does not need.

Search adds every instance that might help, but an argument should credit only those that do.
"""

from contextlib import suppress

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import Cited, apply, open_subcases
from lemmacheck.verify.trusted.kernel.rules.logic import Branch, Cases, Cut, Evident, Forget, Lemma
from lemmacheck.verify.trusted.kernel.rules.polynomial import Polynomial, ask_z3
from lemmacheck.verify.trusted.kernel.rules.rewriting import Combine, Simplify, Solve
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import Expr

_SECONDS, _SECONDS_FOR_Z3 = 0.2, 0.05


def _is_cited(proof: Proof) -> bool:
    return isinstance(proof.step, Cited)


def _carried_over(case: Case, proof: Proof) -> Proof:
    """The proof of a case with more facts, less its steps about those. Raises Rejected if it needed them."""
    step, parts = proof
    if _is_cited(proof):
        return proof
    if case.is_evidently_empty:
        return Proof(Evident())
    if isinstance(step, Simplify) and step.fact not in case.facts and len(parts) == 1:
        return _carried_over(case, parts[0])
    # The kernel would wait for Z3 without a limit.
    if isinstance(step, Polynomial) and not ask_z3(case, integers=step.integers, seconds=_SECONDS_FOR_Z3).step:
        raise Rejected("Z3 needed the facts")
    subcases = open_subcases(case, step)
    if subcases and len(subcases) != len(parts):
        raise Rejected("the subcases differ")
    return Proof(step, tuple(map(_carried_over, subcases, parts)))


def _is_plain(proof: Proof) -> bool:
    """Whether it is so cheap to check that it may be tried on a case before that is split."""
    return isinstance(proof.step, Simplify | Forget) and all(map(_is_plain, proof.parts))


def _builds_on(proof: Proof, facts: set[Expr]) -> bool:
    """Whether it adds one of the facts to others, or solves it. It would take long to fail without them."""
    step, parts = proof
    used = [fact for _, fact in step.parts] if isinstance(step, Combine) else []
    if isinstance(step, Solve):
        used = [step.fact]
    return not facts.isdisjoint(used) or any(_builds_on(part, facts) for part in parts)


def _may_be_spare(case: Case, proof: Proof) -> bool:
    """Its first step."""
    step, parts = proof
    if isinstance(step, Lemma):
        informed = apply(case, step)[-1]
        return not (informed.is_evidently_empty or _builds_on(parts[-1], {*informed.facts} - {*case.facts}))
    return isinstance(step, Cases | Cut | Branch) and len(set(parts)) == 1 < len(parts) and _is_plain(parts[0])


def _shortcut(case: Case, proof: Proof, deadline: Deadline) -> Proof | None:
    """The proof without its first step."""
    if case in (subcases := open_subcases(case, proof.step)) and len(subcases) == len(proof.parts):
        same = proof.parts[subcases.index(case)]
        return None if _is_cited(same) else same
    if not _may_be_spare(case, proof):
        return None
    with interrupted_at(deadline):
        return _carried_over(case, proof.parts[-1])


def _pruned(case: Case, proof: Proof, deadline: Deadline) -> Proof:
    if not proof.parts or deadline.left <= 0:
        return proof
    with suppress(OutOfTime, Rejected):
        while shorter := _shortcut(case, proof, deadline):
            proof = shorter
    if not proof.parts or len(subcases := open_subcases(case, proof.step)) != len(proof.parts):
        return proof
    return Proof(proof.step, tuple([_pruned(*pair, deadline) for pair in zip(subcases, proof.parts, strict=True)]))


def pruned(case: Case, proof: Proof, deadline: Deadline) -> Proof:
    """As far as a moment allows. The kernel has yet to check the result."""
    return _pruned(case, proof, deadline.within(_SECONDS, 0.5))
