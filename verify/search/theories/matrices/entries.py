"""Traces and forms as double sums, for claims that also speak of single entries."""

from functools import partial
from itertools import product

from lemmacheck.verify.search.theories.functionals.samples import holds_in_examples
from lemmacheck.verify.search.theories.matrices.words import closed, letters_of, turned
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.sums.indices import ranged_in
from lemmacheck.verify.search.theories.vectors.classics import squared_length
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, rewritten
from lemmacheck.verify.trusted.written.operations import RELATIONS, compare, make
from lemmacheck.verify.trusted.written.tree import Term, subterms, symbols_of


def _wholes(sequent: Sequent) -> list[Term]:
    """The goal's norms, and its traces and forms with two factors, of matrices whose entries are spoken of."""
    if sequent.goal.op not in RELATIONS or not any(x.sort.kind == "matrix" for x in sequent.goal.free):
        return []
    entries = (x for x in subterms(sequent.goal, *sequent.facts) if x.op == "index" and x.args[2:])
    if not (named := {x for x in symbols_of(*(entry.args[0] for entry in entries)) if x.sort.kind == "matrix"}):
        return []
    atoms = (x for x in atoms_of(sequent.normal(sequent.goal)) if not named.isdisjoint(x.free))
    return [
        x
        for x in atoms
        if x.op in ("frobenius", "opnorm") or (x.op in ("trace", "dot") and len(letters_of(x.args[-1])) == 2)
    ]


def mixes_entries(sequent: Sequent) -> bool:
    return bool(_wholes(sequent))


def _add_double_sum(script: Script, atom: Term) -> Term | None:
    """Returns the atom's value."""
    if atom.op == "frobenius":
        square = script.sequent.normal(squared_length(atom.args[0]))
        if not (inside := _add_double_sum(script, square)):
            return None
        root = make("sqrt", inside)
        is_known = script.apply("length/matrix", x=atom.args[0]) and script.rewrite(
            {square: inside}, compare(atom, "==", make("sqrt", square))
        )
        return root if is_known else None
    first, second = letters_of(atom.args[-1])
    if atom.op == "dot":
        is_flipped = first.op == "transpose"
        x, y = (atom.args[0], second)[:: -1 if is_flipped else 1]
        is_known = script.apply("form-by-entries", A=first.args[0] if is_flipped else first, x=x, y=y)
    else:
        first, second = (second, first) if first.op == "transpose" else (first, second)
        is_known = script.apply("trace-of-a-product-by-entries", A=first, B=turned(script.sequent, [second])[0])
    return script.sequent.facts[-1].args[1] if is_known else None


def _by_the_frobenius_norm(prover: Prover, sequent: Sequent, norm: Term) -> Proved | None:
    script = Script(prover, sequent)
    stronger = rewritten(sequent.normal(sequent.goal), {norm: make("frobenius", *norm.args)})
    if not (holds_in_examples(prover, sequent, stronger) and script.have(stronger, prover.fully)):
        return None
    return script.finish(prover.scalar) if script.apply("operator-norm-range", A=norm.args[0]) else None


def _add_first_entries(script: Script) -> None:
    """One instance of a bound on all entries may be all that shows the sign of that bound."""
    for fact in script.sequent.facts:
        inner = fact.args[1].args[0] if fact.op == "forall" else fact
        if inner.op == "forall" and any(x.op == "abs" for x in subterms(inner)) and script.specialise(fact, 1):
            script.specialise(row := script.sequent.facts[-1], 1)
            script.add(Without((row,)))


def _by_single_entries(prover: Prover, sequent: Sequent) -> Proved | None:
    """A double sum of squares is at least each of them."""
    script, atoms = Script(prover, sequent), atoms_of(sequent.normal(sequent.goal))
    for entry, double in product((x for x in atoms if x.op == "index" and x.args[2:]), ranged_in(sequent.goal)):
        whole = double
        for place in entry.args[1:]:
            if whole.op == "sum" and script.apply("term-below-sum", **dict(zip("fab", whole.args, strict=True))):
                script.specialise(script.sequent.facts[-1], place)
                whole = at(whole.args[0], place)
    return script.finish(prover.scalar) if script.sequent is not sequent else None


def by_entries(prover: Prover, sequent: Sequent) -> Proved | None:
    script, wholes = Script(prover, sequent), _wholes(sequent)
    if norm := next((x for x in wholes if x.op == "opnorm"), None):
        return _by_the_frobenius_norm(prover, sequent, norm)
    if any(x.op in ("psd", "pd", "opnorm") for x in closed(*sequent.facts)):
        return None
    _add_first_entries(script)
    before = script.sequent
    values = {atom: value for atom in wholes if (value := _add_double_sum(script, atom))}
    if not (values and script.rewrite(values, is_normal=True)):
        return None
    script.add(Without(script.sequent.facts[len(before.facts) :]))
    return script.finish(partial(_by_single_entries, prover)) or script.finish()
