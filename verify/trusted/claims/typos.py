"""Formulas that parse, but probably not as their author meant. A slip must not become a counterexample."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import InputError, Place
from lemmacheck.verify.trusted.syntax.ambiguities import refuse_listing
from lemmacheck.verify.trusted.syntax.grammar import FormulaError, find_name, in_plain_text, is_latex
from lemmacheck.verify.trusted.syntax.names import GREEK, clashing_spellings, likely_meaning, may_clash
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.tree import Expr, subterms


class Written(NamedTuple):
    text: str
    place: Place
    formula: Expr

    def error(self, message: str, advice: str, position: int | None) -> InputError:
        return InputError(message, self.place, suggestion=advice, text=self.text, position=position or 0)


def _standing_alone(givens: Iterable[Expr]) -> set[Expr]:
    """The names that some given is about in their own right."""
    conditions = [part for part in subterms(*givens) if part.op in ("chain", "in", "integer", "real")]
    return {x for part in conditions for x in (part.free if len(part.free) == 1 else part.args)}


def refuse_typos(
    show: Written,
    givens: Sequence[Written],
    variables: Sequence[Expr],
    names: set[str],
    settled: set[str],
    scope: Scope,
) -> None:
    """`names` are all of the claim's, and `settled` those of its variables that get a value without a given."""
    constrained = {x.value for given in givens for x in given.formula.free} | settled
    shown = {x.value for x in show.formula.free}
    if not (long := [x for x in variables if len(x.value) > 1 and x.value not in settled]):
        return
    alone, known = _standing_alone(given.formula for given in givens), names | scope.keys()
    for x in long:
        written = next((each for each in (show, *givens) if x in each.formula.free), show)
        message, advice = "", ""
        if x not in alone:
            if meaning := likely_meaning(x.value, known, constrained):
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
    for notation in (True, False):
        _refuse_clashes([each for each in formulas if is_latex(each.text) == notation])
    if any(is_latex(each.text) for each in formulas):
        _refuse_unclear_names(formulas, {x.value for x in variables}, scope)


def _refuse_commas(show: Written, scope: Scope) -> None:
    """What follows a comma is as often the range of the claim as a part of it."""
    if show.formula.op == "and" and "," in show.text:
        try:
            with in_plain_text(show.text, scope) as plain:
                refuse_listing(plain, "join the parts with `and` if both are claimed, or make the second a `given`")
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
    numbers = {x.value for each in formulas if each not in read for x in each.formula.free}
    numbers |= {use.name for found in read.values() for use in found.uses if not use.may_apply}
    for each, found in read.items():
        for name, position, _ in found.uses:
            if name in names and name not in numbers:
                other = "give the increment one letter" if name == "Delta" else f"define the function {name}"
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
