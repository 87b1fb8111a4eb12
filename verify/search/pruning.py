"""Takes out of a finished proof the lemmas and the cases that it does not need.

Search adds every instance that might help, but an argument should credit only those that do.
"""

from contextlib import suppress

from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.core import Cited, apply, open_subcases
from lemmacheck.verify.trusted.kernel.rules.logic import Branch, Cases, Cut, Evident, Forget, Lemma
from lemmacheck.verify.trusted.kernel.rules.polynomial import Polynomial, ask_z3
from lemmacheck.verify.trusted.kernel.rules.rewriting import Simplify
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected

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


def _shortcut(case: Case, proof: Proof) -> Proof | None:
    """The proof without its first step."""
    step, parts = proof
    if case in (subcases := open_subcases(case, step)) and len(subcases) == len(parts):
        return parts[subcases.index(case)]
    is_spare_lemma = isinstance(step, Lemma) and not apply(case, step)[-1].is_evidently_empty
    is_spare_split = (
        isinstance(step, Cases | Cut | Branch) and len(set(parts)) == 1 < len(parts) and _is_plain(parts[0])
    )
    with suppress(Rejected):
        return _carried_over(case, parts[-1]) if is_spare_lemma or is_spare_split else None
    return None


def _pruned(case: Case, proof: Proof, deadline: Deadline) -> Proof:
    if not proof.parts or deadline.left <= 0:
        return proof
    with suppress(OutOfTime), interrupted_at(deadline):
        while shorter := _shortcut(case, proof):
            proof = shorter
    subcases = open_subcases(case, proof.step)
    if not proof.parts or len(subcases) != len(proof.parts):
        return proof
    return Proof(proof.step, tuple([_pruned(*pair, deadline) for pair in zip(subcases, proof.parts, strict=True)]))


def pruned(case: Case, proof: Proof, deadline: Deadline) -> Proof:
    """As far as a moment allows. The kernel has yet to check the result."""
    return _pruned(case, proof, deadline.within(_SECONDS, 0.5))
