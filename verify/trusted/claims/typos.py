"""Formulas that parse, but probably not as their author meant. A slip must not become a counterexample."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError, Place
from lemmacheck.verify.trusted.syntax.ambiguities import refuse_listing
from lemmacheck.verify.trusted.syntax.grammar import FormulaError, is_latex
from lemmacheck.verify.trusted.syntax.names import GREEK, clashing_spellings, likely_meaning, may_clash
from lemmacheck.verify.trusted.syntax.scope import Scope, facts_of
from lemmacheck.verify.trusted.syntax.transcribing import find_name, in_plain_text
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.lowering import variables_in
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES
from lemmacheck.verify.trusted.written.spelling import stem_and_subscript
from lemmacheck.verify.trusted.written.tree import INTEGER, Symbol, Term, subterms, variable


class Written(NamedTuple):
    text: str
    place: Place
    formula: Term

    def error(self, message: str, advice: str, position: int | None) -> InputError:
        return InputError(message, self.place, suggestion=advice, text=self.text, position=position or 0)


def _names(*formulas: Term) -> set[str]:
    return {x.value for x in variables_in(*formulas)}


def standing_alone(givens: Iterable[Term], scope: Scope) -> set[str]:
    """The names that some given is about in their own right."""
    found = set(facts_of(scope).integers)
    for part in subterms(*givens):
        if part.op in ("chain", "in", "integer", "real", "law", *FUNCTION_PROPERTIES):
            found |= _names(part) if len(part.free) == 1 else _names(*(arg for arg in part.args if arg.op == "var"))
    return found


def _as_member(name: str, names: set[str], scope: Scope) -> tuple[str, bool] | None:
    """What a name such as a_n or x1 would be if it were a term of a sequence or a component, and whether the latter."""
    stem, subscript = stem_and_subscript(name)
    entry = scope.get(stem)
    if isinstance(entry, Symbol) and (subscript.isdecimal() or subscript in names) and not name.endswith("'"):
        if {*entry.inputs} == {INTEGER}:
            return f"{stem}({subscript})", False
        if entry.sort.sizes and not entry.inputs and entry.sort.sizes[0].op != "num":
            return f"{stem}[{subscript}]", subscript != "0"
    return None


def refuse_typos(
    show: Written,
    givens: Sequence[Written],
    variables: Sequence[Expr],
    names: set[str],
    settled: set[str],
    scope: Scope,
) -> None:
    """`names` are all of the claim's, and `settled` those of its variables that get a value without a given."""
    if not (long := [x for x in variables if len(x.value) > 1 and x.value not in settled]):
        return
    formulas = [given.formula for given in givens]
    constrained, shown = _names(*formulas) | settled, _names(show.formula)
    alone, known = standing_alone(formulas, scope), names | scope.keys()
    real = {part.args[0] for part in subterms(*formulas) if part.op in ("real", "integer")}
    for x in long:
        written = next((each for each in (show, *givens) if Symbol(x.value) in each.formula.free), None)
        if written is None and x.value not in _names(*formulas) and stem_and_subscript(x.value)[1].isdecimal():
            continue  # a component of a vector
        written, member, message, advice = written or show, _as_member(x.value, names, scope), "", ""
        if member and member[1] and variable(x.value) not in real:
            message = f"{x.value} is one name here, and not {member[0]}"
            advice = f"write {member[0]}, or add the given '{x.value} in R'"
        elif x.value not in alone:
            if meaning := member[0] if member else likely_meaning(x.value, known, constrained):
                message = f"no given says what {x.value} is"
                advice = f"did you mean {meaning}? If not, add the given '{x.value} in R'"
        elif is_latex(show.text) and x.value not in shown and x.value not in GREEK and not is_latex(written.text):
            # In LaTeX xy is a product, so a plain given about `xy` says nothing of it.
            if meaning := likely_meaning(x.value, shown, shown):
                message, advice = f"{x.value} is one name here, and is not in the claim", f"did you mean {meaning}?"
        if message:
            raise written.error(message, advice, find_name(written.text, x.value, scope))


def refuse_misreadings(show: Written, givens: Sequence[Written], variables: Sequence[Expr], scope: Scope) -> None:
    """What only the whole claim can show to be unclear."""
    formulas = (show, *givens)
    _refuse_commas(show, scope)
    if any(x.value == "Phi" for x in variables):
        _refuse_the_normal_law(formulas, scope)
    for notation in (True, False):
        _refuse_clashes([each for each in formulas if is_latex(each.text) == notation])
    if any(is_latex(each.text) for each in formulas):
        _refuse_unclear_names(formulas, {x.value for x in variables}, scope)


def _refuse_the_normal_law(formulas: Sequence[Written], scope: Scope) -> None:
    """Beside a variable Phi, Phi(1 + x) is as likely a product."""
    for each in formulas:
        if any(part.op == "Phi" for part in subterms(each.formula)):
            advice = "write Phi*(...) for a product, or rename the variable for the normal law"
            raise each.error("Phi is both a variable and a function", advice, find_name(each.text, "Phi", scope))


def _refuse_commas(show: Written, scope: Scope) -> None:
    """What follows a comma is as often the range of the claim as a part of it."""
    if show.formula.op == "and" and "," in show.text:
        try:
            with in_plain_text(show.text, scope) as text:
                refuse_listing(text, "join the parts with `and` if both are claimed, or make the second a `given`")
        except FormulaError as error:
            raise show.error(error.message, error.suggestion, error.position) from None


def _refuse_clashes(formulas: Sequence[Written]) -> None:
    texts = [each.text for each in formulas]
    if any(map(may_clash, texts)) and (clash := clashing_spellings(texts)):
        other, found = clash
        written = formulas[texts.index(found.string)]
        raise written.error(f"{other} and {found[0]} are one name", "rename one of them", found.start())


def _refuse_unclear_names(formulas: Sequence[Written], names: set[str], scope: Scope) -> None:
    from lemmacheck.verify.trusted.syntax.latex.reader import transcribe

    read = {each: transcribe(each.text, scope) for each in formulas if is_latex(each.text)}
    numbers = _names(*(each.formula for each in formulas if each not in read))
    numbers |= {use.name for found in read.values() for use in found.uses if not use.otherwise}
    for each, found in read.items():
        for name, position, other in found.uses:
            if name in names and name not in numbers:
                advice = f"{other}, or add the given '{name} in R' for a product"
                raise each.error(f"{name} and what follows it can be read in two ways", advice, position)
        for name, position in found.members.items():
            if name in names:
                advice = f"in plain text {name} is a variable; write the function's value there with brackets"
                raise each.error("this is a function's value here, and a variable elsewhere", advice, position)
        for name, position in found.special.items():
            if name in numbers:
                advice = rf"write \{name} \cdot (...) for a product, or rename the variable for the function"
                raise each.error(rf"\{name}(...) can be read in two ways", advice, position)
