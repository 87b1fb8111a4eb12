"""Which facts to hand to the scalar prover, whose time grows quickly with their number."""

from collections import defaultdict
from functools import lru_cache

from lemmacheck.verify.trusted.terms.tree import BINDERS
from lemmacheck.verify.trusted.theories.definedness import is_explicit, is_pointwise
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import FALSE, TRUE, conjuncts, negate
from lemmacheck.verify.trusted.written.tree import CONDITION, ZERO, Term, subterms


@lru_cache(maxsize=16384)
def atoms_of(term: Term, is_thorough: bool = False) -> tuple[Term, ...]:
    """The terms and conditions in a normal form that are variables to the scalar prover."""

    def is_open(part: Term) -> bool:
        is_binder = part.op == "real" or (is_thorough and part.op in BINDERS and is_explicit(part))
        return bool(part.loose) or part.op == "lambda" or is_pointwise(part) or is_binder

    if term.op == "real" or (term.op == "finite" and is_thorough):
        return (term, *atoms_of(term.args[0], True))
    parts = subterms(term, into=lambda part: part.args if is_open(part) else ())
    return tuple(negate(part) if part.op == "!=" else part for part in parts if not is_open(part))


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else () if term is ZERO else (term,)


def signed_parts(term: Term, sign: int = 1) -> list[tuple[int, Term]]:
    """The parts of a sum as it is written, each with its sign."""
    if term.op in ("add", "neg"):
        return [part for arg in term.args for part in signed_parts(arg, -sign if term.op == "neg" else sign)]
    return [(sign, term)]


def _pushes(fact: Term, atom: Term, is_thorough: bool) -> int:
    """1 if a large value of the atom makes the fact true whatever the others are, -1 if a small one does, or else 0."""
    if atom.sort == CONDITION:
        parts = fact.args if fact.op == "or" else (fact,)
        return 1 if atom in parts else -1 if negate(atom) in parts else 0
    if fact.op not in ("<", "<=", "=="):
        return 0
    first, *others = [part for part in summands(fact.args[0]) if atom in atoms_of(part, is_thorough)]
    is_scaled = first.op == "mul" and first.args[0].op == "num" and first.args[1:] == (atom,)
    if others or not (first is atom or is_scaled):
        return 0
    return 1 if is_scaled and first.args[0].value < 0 else -1


def relevant_facts(sequent: Sequent, *, is_thorough: bool = False) -> tuple[Term, ...]:
    """In normal form. A fact is left out if no chain of shared atoms ties it to the goal, or if it can always be met
    through an atom that nothing else holds back."""
    wanted = set(atoms_of(sequent.normal(sequent.goal), is_thorough))
    normal = (part for fact in sequent.facts for part in conjuncts(sequent.normal(fact)))
    facts = {fact: atoms_of(fact, is_thorough) for fact in normal if fact is not TRUE}
    while True:
        users = defaultdict(list)
        for fact, atoms in facts.items():
            for atom in atoms:
                users[atom].append(fact)
        idle = {
            fact for atom in users.keys() - wanted if _is_free(atom, users[atom], is_thorough) for fact in users[atom]
        }
        if not idle:
            break
        facts = {fact: atoms for fact, atoms in facts.items() if fact not in idle}
    if sequent.normal(sequent.goal) is FALSE:
        return tuple(facts)
    reached, chosen = list(wanted), set[Term]()
    for atom in reached:
        for fact in users.get(atom, ()):
            chosen.add(fact)
            reached += [other for other in facts[fact] if other not in wanted]
            wanted.update(facts[fact])
    return tuple(fact for fact, atoms in facts.items() if fact in chosen or not atoms)


def _is_free(atom: Term, facts: list[Term], is_thorough: bool) -> bool:
    if len(facts) > 1 and any(fact.op == "==" and fact is not atom for fact in facts):
        return False
    return {_pushes(fact, atom, is_thorough) for fact in facts} in ({1}, {-1})
