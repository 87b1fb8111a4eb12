"""Signs of a slip in the part of a step that is only carried along. They need no premise for the rest of it.

Most steps change one part of a line for a reason that was not read, and copy the other parts.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from lemmacheck.reports.audit.record import StatedPremise
from lemmacheck.verify.audit.context.model import LatexRelation
from lemmacheck.verify.audit.judging.clearing import Candidate, Inquiry
from lemmacheck.verify.audit.judging.cores import StepCore, cores_of
from lemmacheck.verify.audit.judging.edits import Edit, EditKind, edit_between, edits_of
from lemmacheck.verify.audit.judging.forms import OPPOSITE, StepAssertion, added, factors, multiplied, summands
from lemmacheck.verify.audit.judging.monomials import common_powers, expansion, shared_size
from lemmacheck.verify.audit.judging.rewriting import strangers
from lemmacheck.verify.audit.judging.witnessing import Suspicion
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.written.binding import bind, rewritten
from lemmacheck.verify.trusted.written.operations import make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.printing import brief
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, SortError, Term, subterms, symbols_of

_TELLING, _LONG = 3, 8  # parts
_MOST_EDITS = 150
_MOST_LETTERS = 6  # in a product; more are a word that was not read as one
_Sign = tuple[str, Edit | None]  # a reason, and perhaps a repair


def _failing(search: Inquiry) -> Iterator[Candidate]:
    """Where to look for a counterexample: first with the premises that fit the step best."""
    bench = search.bench
    exact = [each for each in search.candidates if each.variant.is_exact and each.base.is_equivalent]
    best = min(exact, key=lambda each: strangers(each.variant.assertion), default=None)
    for candidate in dict.fromkeys(filter(None, (best, *exact[:1]))):
        goal = candidate.variant.assertion.weak
        if not bench.tally(bench.widest(goal), candidate.base, goal).holds:
            yield candidate


def _read(search: Inquiry, link: LatexRelation | None) -> StepAssertion | None:
    with suppress(FormulaError, SortError):
        return link and search.bench.reading.assertion(link)
    return None


def _says_more(search: Inquiry, edit: Edit) -> bool:
    """Whether the step claims something that its repair does not. A bound may be weakened at will."""
    step, bench = search.assertion, search.bench
    old, new = (step.left, edit.edited.left) if edit.is_left else (step.right, edit.edited.right)
    with suppress(SortError):
        weaker = StepAssertion(old, step.sign, new) if edit.is_left else StepAssertion(new, step.sign, old)
        return not bench.always(StepCore(weaker))
    return False


def echoed(search: Inquiry) -> Iterator[Suspicion]:
    """The paper has one of the step's terms elsewhere, with one sign changed."""
    step, situation = search.assertion, search.bench.reading.situation
    for k, echo in enumerate(situation.echoes, len(situation.facts) + len(situation.remote)):
        link = (
            situation.link._replace(left=echo.repaired)
            if echo.is_left
            else situation.link._replace(right=echo.repaired)
        )
        repaired = _read(search, link)
        # A change inside an opaque term would make another term of it, and show nothing.
        if repaired and repaired != step and repaired.free == step.free:
            edit, source = (
                edit_between(echo.noun, step, repaired),
                StatedPremise(text=echo.source, latex=echo.source, line=k),
            )
            reason = f"Elsewhere the paper has the same term with another {echo.noun}."
            for candidate in _failing(search) if _says_more(search, edit) else ():
                yield Suspicion(candidate, reason, edit, is_of_the_whole=True, compare=source)


def _best_edit(step: StepAssertion, kinds: Sequence[EditKind], worth: Callable[[StepAssertion], int]) -> Edit | None:
    best = max(islice(edits_of(step, kinds), _MOST_EDITS), key=lambda edit: worth(edit.edited), default=None)
    return best if best and worth(best.edited) > worth(step) else None


def _least(step: StepAssertion) -> StepAssertion:
    return list(cores_of(StepCore(step)))[-1].assertion


def _likeness(step: StepAssertion) -> int:
    """How much its sides share, in what wraps them and in their summands."""
    with suppress(SortError):
        core = _least(step)
        return step.term.size - core.term.size + 2 * shared_size(core.left, core.right)
    return 0


def _changed_summand(step: StepAssertion, *_: Term | None) -> Iterator[_Sign]:
    core = _least(step)
    left, right = expansion(core.left), expansion(core.right)
    before, after = ({x.under for x in side if x.under} for side in (left, right))
    if before != after:  # a term may have been taken out of a sum
        return
    for monomial in (each for each in left if step.is_equation and each in right and each.size >= _TELLING):
        ratio = right[monomial] / left[monomial]
        if ratio == -1 or max(ratio, 1 / ratio) == 2:
            kinds: list[EditKind] = ["sign"] if ratio < 0 else ["numeral", "multiple"]
            if edit := _best_edit(step, kinds, _likeness):
                yield f"A term stands on both sides of the equation, with another {kinds[0]}.", edit
            return


def _changed_power(step: StepAssertion, *_: Term | None) -> Iterator[_Sign]:
    """The names of the factor stand nowhere else. One over a count is left out, since means and variances change it."""
    core = _least(step)
    left, right = common_powers(core.left), common_powers(core.right)
    others = {factor for side in core[::2] for monomial in expansion(side) for factor, _ in monomial.powers}
    for factor in (x for x in left if step.is_equation and x.op != "var" and 0 < left[x] != right.get(x, 0) > 0):
        if all(factor.free.isdisjoint(other.free) for other in others - {factor}):

            def agrees(edited: StepAssertion, factor: Term = factor) -> int:
                return common_powers(edited.left).get(factor) == common_powers(edited.right).get(factor)

            reason = "A factor stands on both sides of the equation, with another exponent."
            yield reason, _best_edit(step, ["exponent"], agrees)


def _passed_over(step: StepAssertion, following: Term | None) -> Iterator[_Sign]:
    """The lines before and after the right side have a summand or a factor, which it lacks or has in another form."""
    if following is None:
        return
    left, middle, right = (expansion(each) for each in (step.left, step.right, following))
    for sign, part in summands(step.left):
        is_kept = all(right.get(monomial) == left.get(monomial) for monomial in expansion(part))
        if is_kept and part.free and part.free.isdisjoint(step.right.free):
            restored = step._replace(right=added([(sign, part), *summands(step.right)], part.sort))
            yield (
                f"The lines before and after its right side have {brief(part)}, and it does not.",
                edit_between("factor", step, restored),
            )
    reason = "The lines before and after its right side agree on a term, and it has another."
    if any(x.size >= _TELLING and right.get(x) == left[x] != middle.get(x, left[x]) for x in left):
        yield reason, _best_edit(step, ["sign", "numeral", "multiple"], lambda x: shared_size(x.left, x.right))
    before, own, after = map(common_powers, (step.left, step.right, following))
    for factor in (x for x in before if x.free and after.get(x) == before[x] != own.get(x)):
        if factor in own:
            yield (
                reason,
                _best_edit(
                    step,
                    ["exponent", "fraction"],
                    lambda x: len(common_powers(x.left).items() & common_powers(x.right).items()),
                ),
            )
        elif step.is_equation and factor.sort == REAL and factor.free.isdisjoint(step.right.free):
            kept = [each for each in factors(step.left) if each[1].free == factor.free]
            restored = step._replace(right=multiplied([*kept, *factors(step.right)]))
            yield reason, edit_between("factor", step, restored) if kept else None


def _stutters(step: StepAssertion, *_: Term | None) -> Iterator[_Sign]:
    """Nobody writes f(a + a), a long a - a, or a*b*a*b. One of the copies was meant to be changed."""
    old = set(subterms(plain(step.left)))
    parts = [part for part in subterms(step.right) if plain(part) not in old]
    arguments = {arg for part in parts if part.op in ("apply", "norm", "abs") for arg in part.args}
    for part in (part for part in parts if part.op in ("add", "mul")):
        pieces = [(k, plain(x)) for k, x in (summands if part.op == "add" else factors)(part)]
        if part.op == "add" and len(pieces) == 2 and pieces[0][1] is pieces[1][1] and part.free:
            if pieces[0] != pieces[1] and part.size > 2 * _LONG:
                yield "On the right a term is taken from itself, where two different terms may have been meant.", None
            elif pieces[0] == pieces[1] and part in arguments and pieces[0][1].op not in ("div", "mul"):
                yield "On the right a term is added to itself, where two different terms may have been meant.", None
        counts = Counter(piece for piece in pieces if part.op == "mul" and piece[1].free and piece[1].sort == REAL)
        is_a_word = sum(count for (_, x), count in counts.items() if x.op == "var") > _MOST_LETTERS
        if sum(count > 1 for count in counts.values()) > 1 and not is_a_word:
            yield "On the right the same factors stand twice in one product.", None


def _idle_index(step: StepAssertion, *_: Term | None) -> Iterator[_Sign]:
    """The terms of a new sum have an index, but not the one that runs. In a bound, they may all be the last one."""
    old = set(subterms(step.left))
    for part in (x for x in subterms(step.right) if x.op in ("sum", "product") and x not in old and not x.loose):
        function, *ends = part.args
        body, name = function.args[0], function.value.name
        slots = (pair for x in subterms(body) if x.op == "apply" for pair in zip(x.args, x.value.inputs, strict=True))
        indices = {x for place, sort in slots if sort == INTEGER for x in place.free if not x.inputs}
        if not body.loose and indices and (step.is_equation or indices.isdisjoint(symbols_of(*ends))):
            reason = f"The terms of a {part.op} over {name} have another index, and do not depend on {name}."
            mended = rewritten(step.right, {part: make(part.op, bind(min(indices), body, name), *ends)})
            yield reason, edit_between("index", step, step._replace(right=mended)) if len(indices) == 1 else None


def misshapen(search: Inquiry) -> Iterator[Suspicion]:
    """The step itself, or its chain, shows that something was copied wrongly."""
    step, situation, signs = search.assertion, search.bench.reading.situation, list[_Sign]()
    if situation.runs_backwards:
        turned = Edit("relation", step._replace(sign=OPPOSITE[step.sign]), step.left, step.left, False)
        signs.append(("It points against the other inequalities of its chain.", turned))
    following = _read(search, situation.after)
    for finder in (_idle_index, _passed_over, _changed_summand, _changed_power, _stutters):
        with suppress(SortError):
            signs += finder(step, following and following.right)
    for reason, edit in signs[:1]:
        if not edit or edit.kind == "relation" or _says_more(search, edit):
            yield from (Suspicion(candidate, reason, edit, is_of_the_whole=True) for candidate in _failing(search))
