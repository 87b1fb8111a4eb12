"""Evidence as JSON. Reading it back needs no care, since the kernel checks whatever comes out."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import msgspec
from flint import fmpq

from lemmacheck.verify.trusted.derivation.best import Bracket, Enclosure, beyond
from lemmacheck.verify.trusted.derivation.conclusion import REDUCTIONS, Conclusion, Derivation, Support, goals_of
from lemmacheck.verify.trusted.derivation.sorted_conclusion import (
    SORTED_REDUCTIONS,
    AnyConclusion,
    AnyProblem,
    AnySupport,
    SortedDerivation,
    sorted_goals_of,
)
from lemmacheck.verify.trusted.kernel.core import (
    RULES,
    Argument,
    Contradiction,
    Counterexample,
    Decision,
    Evidence,
    Implication,
    Statement,
    Values,
)
from lemmacheck.verify.trusted.kernel.reductions.problem import Problem
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, require
from lemmacheck.verify.trusted.terms.calculus import NoDerivative
from lemmacheck.verify.trusted.terms.tree import Expr, node, number, subterms
from lemmacheck.verify.trusted.terms.weights import weights_named
from lemmacheck.verify.trusted.terms.wiring import wiring_named
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.theories.storage import TermTable, written_terms_of
from lemmacheck.verify.trusted.written.tree import variable

Certificate = dict[str, Any]
_RULES = {rule.__name__: rule for rule in RULES}
_HELD_BY_NAME = {"label": wiring_named, "layer": weights_named}  # the record keeps these once, with the networks
_REDUCTIONS = {reduction.__name__: reduction for reduction in REDUCTIONS}
_SORTED_REDUCTIONS = {reduction.__name__: reduction for reduction in SORTED_REDUCTIONS}


class Table:
    """Each subterm once, as [operation, value or arguments' rows...]."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._index: dict[Expr, int] = {}

    def row(self, expr: Expr) -> int:
        for part in subterms(expr, into=lambda term: () if term in self._index else term.args):
            if part not in self._index:
                self._index[part] = len(self.rows)
                value = [] if part.value is None else [str(part.value)]
                self.rows.append([part.op, *value, *(self._index[arg] for arg in part.args)])
        return self._index[expr]

    def values(self, values: Values) -> list[list[int]]:
        return [[self.row(x), self.row(value)] for x, value in values]

    def proof(self, proof: Proof) -> list[Any]:
        """Its steps in the order in which they are taken, each after its number of parts."""
        steps, pending = [], [proof]
        while pending:
            step, parts = pending.pop()
            steps.append([len(parts), *msgspec.to_builtins(step, enc_hook=self.row)])
            pending += reversed(parts)
        return steps


def digest(statement: Statement) -> str:
    table = Table()
    lemmas = [(name, table.row(givens), table.row(conclusion)) for name, givens, conclusion in statement.lemmas]
    shape = [list(map(table.row, statement.givens)), list(map(table.row, statement.links)), lemmas]
    return sha256(msgspec.json.encode([shape, table.rows])).hexdigest()


def encode(statement: Statement, evidence: Evidence) -> Certificate:
    table = Table()
    if isinstance(evidence, Counterexample):
        body: Certificate = {"point": table.values(evidence.point)}
    elif isinstance(evidence, Contradiction):
        body = {"contradiction": table.proof(evidence.proof)}
    else:
        body = {"example": table.values(evidence.example)} if isinstance(evidence, Argument) else {}
        body |= {"defined": list(map(table.proof, evidence.defined)), "true": list(map(table.proof, evidence.true))}
    return {"statement": digest(statement), "terms": table.rows, **body}


def terms_of(rows: list[list[Any]]) -> list[Expr]:
    terms: list[Expr] = []
    for op, *rest in rows:
        value = rest.pop(0) if rest and isinstance(rest[0], str) else None
        held = _HELD_BY_NAME[op](str(value)) if op in _HELD_BY_NAME else value
        terms.append(number(fmpq(str(value))) if op == "num" else node(op, *(terms[row] for row in rest), value=held))
    return terms


def _values(rows: list[list[int]], terms: list[Expr]) -> Values:
    return tuple((terms[x], terms[value]) for x, value in rows)


def _proof(steps: list[list[Any]], terms: list[Expr]) -> Proof:
    finished: list[Proof] = []
    for count, *data in reversed(steps):
        step = msgspec.convert(data, _RULES[data[0]], dec_hook=lambda _, row: terms[row])
        finished.append(Proof(step, tuple(finished.pop() for _ in range(count))))
    (proof,) = finished
    return proof


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, NoDerivative, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is damaged: {error!r}") from None


def decode(statement: Statement, certificate: Certificate) -> Evidence:
    with _reading():
        if certificate["statement"] != digest(statement):
            raise Rejected("the certificate is for another statement")
        terms = terms_of(certificate["terms"])
        if "contradiction" in certificate:
            return Contradiction(_proof(certificate["contradiction"], terms))
        if "point" in certificate:
            return Counterexample(_values(certificate["point"], terms))
        defined, true = (tuple(_proof(steps, terms) for steps in certificate[key]) for key in ("defined", "true"))
        if "example" in certificate:
            return Argument(_values(certificate["example"], terms), defined, true)
        return Implication(defined, true)


def _sorted_digest(problem: SortedProblem) -> str:
    table = TermTable()
    unknowns = [[variable(x) for x in (name, *depends) if not x.inputs] for name, depends in problem.unknowns]
    lemmas = [[*givens, conclusion] for _, givens, conclusion in problem.lemmas]
    parts = [problem.givens, problem.links, problem.requirements, *unknowns, *lemmas]
    return sha256(msgspec.json.encode([[list(map(table.row, part)) for part in parts], table.rows])).hexdigest()


def problem_digest(problem: AnyProblem) -> str:
    if isinstance(problem, SortedProblem):
        return _sorted_digest(problem)
    unknowns = (node("unknown", name, *depends) for name, depends in problem.unknowns)
    properties = (node("property", formula, *own, value=lemma) for formula, own, lemma in problem.properties)
    return digest(problem.statement._replace(givens=(*problem.statement.givens, *unknowns, *properties)))


def encode_conclusion(conclusion: AnyConclusion) -> Certificate:
    if isinstance(conclusion, Conclusion) and isinstance(conclusion.ground, Decision):
        return encode(conclusion.problem.statement, conclusion.ground.evidence)
    table = Table() if isinstance(conclusion, Conclusion) else TermTable()
    reduction = msgspec.to_builtins(conclusion.ground, enc_hook=table.row)
    parts = list(map(encode_conclusion, conclusion.parts))
    return {
        "statement": problem_digest(conclusion.problem),
        "terms": table.rows,
        "reduction": reduction,
        "parts": parts,
    }


def _decode_sorted(problem: SortedProblem, certificate: Certificate) -> SortedDerivation:
    with _reading():
        require(certificate["statement"] == problem_digest(problem), "the certificate is for another statement")
        terms, data = (
            written_terms_of(certificate["terms"], (*problem.givens, *problem.links)),
            certificate["reduction"],
        )
        reduction = msgspec.convert(data, _SORTED_REDUCTIONS[data[0]], dec_hook=lambda _, row: terms[row])
        parts = zip(sorted_goals_of(problem, reduction), certificate["parts"], strict=True)
        return SortedDerivation(reduction, tuple(decode_any(goal.problem, part) for goal, part in parts))


def decode_any(problem: AnyProblem, certificate: Certificate) -> AnySupport:
    if isinstance(problem, SortedProblem):
        return _decode_sorted(problem, certificate)
    return decode_derivation(problem, certificate)


def decode_derivation(problem: Problem, certificate: Certificate) -> Support:
    with _reading():
        if "reduction" not in certificate:
            return decode(problem.statement, certificate)
        require(certificate["statement"] == problem_digest(problem), "the certificate is for another statement")
        terms, data = terms_of(certificate["terms"]), certificate["reduction"]
        reduction = msgspec.convert(data, _REDUCTIONS[data[0]], dec_hook=lambda _, row: terms[row])
        parts = zip(goals_of(problem, reduction), certificate["parts"], strict=True)
        return Derivation(reduction, tuple(decode_derivation(goal.problem, part) for goal, part in parts))


def encode_enclosure(enclosure: Enclosure) -> Certificate:
    table = Table()
    sides = {"serves": encode_conclusion(enclosure.serves), "fails": encode_conclusion(enclosure.fails)}
    return {"side": enclosure.side, "edge": table.row(enclosure.edge), "terms": table.rows, **sides}


def decode_bracket(problem: AnyProblem, certificate: Certificate) -> Bracket:
    with _reading():
        side, edge = certificate["side"], terms_of(certificate["terms"])[certificate["edge"]]
        fails = decode_any(beyond(problem, side, edge), certificate["fails"])
        return Bracket(side, edge, decode_any(problem, certificate["serves"]), fails)
