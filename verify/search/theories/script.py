"""Builds a deduction forwards, a fact at a time, as an author would write it."""

from collections.abc import Callable, Iterable, Mapping

from lemmacheck.verify.search.theories.prover import Proved, Prover, Way, new_name
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.deduction import AnyInference, premises_of
from lemmacheck.verify.trusted.theories.logic import Have, Rewrite, Specialise
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.theorems import Apply, Assignment, Theorem, theorem
from lemmacheck.verify.trusted.written.binding import as_lambda, fresh, opened, substitute
from lemmacheck.verify.trusted.written.operations import TRUE, Operand, lift, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Sort, Symbol, Term, variable

# A function's value is another function, a `lambda` of the written tree, or a Python function of terms.
Given = Operand | Symbol | Callable[..., Term]


def _assignment(symbol: Symbol, value: Given, sizes: Mapping[Symbol, Term], sequent: Sequent) -> Assignment:
    if isinstance(value, Term) and value.op == "lambda":
        x = fresh("x", value.free | sequent.sizes, value.value.sort)
        opened_at, (body,) = opened(value)
        return Assignment(symbol.name, plain(substitute(body, {opened_at: variable(x)})), (variable(x),))
    if not (callable(value) or isinstance(value, Symbol)):
        return Assignment(symbol.name, plain(lift(value)))
    sorts = [
        REAL if x == INTEGER else Sort(x.kind, tuple(substitute(n, sizes) for n in x.sizes)) for x in symbol.inputs
    ]
    # No claim can spell these names, so the function's body cannot hold them already.
    places = tuple(variable(Symbol(f"x:{k}", sort)) for k, sort in enumerate(sorts))
    return Assignment(
        symbol.name, make("apply", *places, value=value) if isinstance(value, Symbol) else plain(value(*places)), places
    )


def _sizes(source: Theorem, values: Mapping[str, Given]) -> dict[Symbol, Term]:
    """The theorem's sizes, as far as the values show them."""
    found: dict[Symbol, Term] = {}
    for name, value in values.items():
        symbol = source.symbols[name]
        value = as_lambda(value) if isinstance(value, Symbol) and len(value.inputs) == 1 else value
        if not isinstance(value, Term):
            continue
        is_lambda = value.op == "lambda"
        pairs = [(symbol.sort, value.args[0].sort), (symbol.inputs[0], value.value.sort)] if is_lambda else []
        for wanted, sort in pairs or [(symbol.sort, value.sort)]:
            found |= {size.value: length for size, length in zip(wanted.sizes, sort.sizes, strict=False) if size.free}
        if not symbol.sort.sizes and not symbol.inputs:
            found[symbol] = value
    return found


def application(sequent: Sequent, name: str, kept: Iterable[int] = (), /, **values: Given) -> Apply:
    """A theorem of the tables at these values. A size may be left out where a term or a `lambda` shows it, and
    values for names that the theorem does not have are ignored. Its witnesses get new names."""
    return application_of(sequent, name, theorem(name), kept, values)


def application_of(
    sequent: Sequent,
    name: str,
    source: Theorem,
    kept: Iterable[int],
    values: Mapping[str, Given],
    *,
    is_lemma: bool = False,
) -> Apply:
    values = {key: value for key, value in values.items() if key in source.symbols}
    sizes = _sizes(source, values)
    values |= {size.name: length for size, length in sizes.items()}
    assigned = [_assignment(source.symbols[key], value, sizes, sequent) for key, value in values.items()]
    used, witnesses = [*(each.value for each in assigned), source.conclusion, *source.premises], []
    for stem in source.exists:
        witnesses.append(new_name(sequent, stem, *used))
        used.append(variable(witnesses[-1]))
    return Apply(name, tuple(assigned), tuple(witnesses), tuple(kept), is_lemma)


class Script:
    """Each method returns whether its step could be taken, and otherwise changes nothing."""

    def __init__(self, prover: Prover, sequent: Sequent) -> None:
        self.prover, self.sequent, self.proof = prover, sequent, Proved()
        self.witnesses: tuple[Symbol, ...] = ()  # those that the last theorem supplied

    @property
    def progress(self) -> tuple[Proved, Sequent]:
        return self.proof, self.sequent

    def follow(self, progress: tuple[Proved, Sequent] | None) -> bool:
        """Takes over the steps of another script that started where this one stands."""
        if progress:
            self.proof, self.sequent = self.proof.then(progress[0]), progress[1]
        return bool(progress)

    def add(self, inference: AnyInference, way: Way | None = None) -> bool:
        """`way` is for the premises before the last, which by default are routine."""
        if self.sequent.goal is TRUE:  # the deduction has ended, and a further inference would be left over
            return True
        try:
            *sides, rest = premises_of(self.sequent, inference) or [self.sequent.showing(TRUE)]
        except Rejected:
            return False
        proof = Proved((inference,))
        for side in sides:
            if not isinstance(side, Sequent) or (found := (way or self.prover.routinely)(side)) is None:
                return False
            proof = proof.then(found)
        return isinstance(rest, Sequent) and self.follow((proof, rest))

    def have(self, claim: Term, way: Way | None = None) -> bool:
        return claim is TRUE or claim in self.sequent.facts or self.add(Have(plain(claim)), way)

    def apply(self, name: str, way: Way | None = None, kept: Iterable[int] = (), /, **values: Given) -> bool:
        """See `application`."""
        before, step = self.sequent, application(self.sequent, name, kept, **values)
        if not self.add(step, way):
            return False
        new = {symbol.name: symbol for symbol in self.sequent.symbols - before.symbols} if step.witnesses else {}
        self.witnesses = tuple(new[witness] for witness in step.witnesses)
        return True

    def specialise(self, fact: Term, value: Operand, *, is_conditional: bool = False) -> bool:
        return self.add(Specialise(fact, plain(lift(value)), is_conditional))

    def rewrite(self, equations: Mapping[Term, Term], fact: Term | None = None, *, is_normal: bool = False) -> bool:
        """The fact, or else the goal. With `is_normal`, the old terms are looked for in its normal form."""
        subject = fact or self.sequent.goal
        return self.replace(equations, self.sequent.normal(subject) if is_normal else subject, is_goal=fact is None)

    def replace(self, equations: Mapping[Term, Term], spelling: Term, *, is_goal: bool = True) -> bool:
        """Rewrites the goal or a fact, in any spelling that has its normal form."""
        return self.add(Rewrite(tuple(equations.items()), spelling, is_goal))

    def finish(self, way: Way | None = None) -> Proved | None:
        """The whole proof, if that way proves what is left. By default it is every method of the present effort."""
        rest = Proved() if self.sequent.goal is TRUE else (way or self.prover.fully)(self.sequent)
        return rest and self.proof.then(rest)
