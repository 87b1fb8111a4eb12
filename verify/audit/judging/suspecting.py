"""Decides whether a step that fails as it was read is a slip, or only rests on something that was not read.

Nearly every step of a paper fails without its context, so failing says little. What counts is a coincidence that no
missing premise would explain, above all that one small edit makes the step exact.
"""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.verify.audit.context.model import LatexRelation
from lemmacheck.verify.audit.judging.asking import connected
from lemmacheck.verify.audit.judging.bench import Bench
from lemmacheck.verify.audit.judging.clearing import Candidate, Inquiry, lead_of
from lemmacheck.verify.audit.judging.conditions import holds_in_the_limit
from lemmacheck.verify.audit.judging.cores import StepCore, cores_of
from lemmacheck.verify.audit.judging.edits import ORDER, Edit, edits_of
from lemmacheck.verify.audit.judging.forms import OPPOSITE, StepAssertion, canonical, leaves
from lemmacheck.verify.audit.judging.miscopies import echoed, misshapen
from lemmacheck.verify.audit.judging.rewriting import strangers, tidied
from lemmacheck.verify.audit.judging.witnessing import Suspicion
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, SortError, Symbol, Term, subterms, symbols_of

_TIGHT, _A_TIE = 0.02, 1e-100  # relative margins
_MOST_STRANGERS, _NEAR, _LONG_ENOUGH = 2, 5, 8  # names; facts; parts
_STILL_DEFINED = 0.7  # of the examples, after an edit
_RANDOM_SIGNS = ("sigma", "eps", "xi")


def _has_sure_direction(bench: Bench, base: StepCore) -> bool:
    """Whether each factor that was cancelled has one sign."""
    return not any(bench.tally(bench.widest(need), base, need).share_failing for need in base.needs)


def _has_a_settled_event(assertion: StepAssertion) -> bool:
    """No example meets X == k, and each meets an event that is only named. So the examples misjudge the step."""
    events = (x.args[0] for x in subterms(*assertion[::2]) if x.op in ("P", "indicator") and x.args[0].random)
    is_named = any(x.name.startswith("event_") for x in assertion.free)
    return is_named or any(x.op == "==" for event in events for x in subterms(plain(event)))


def _reversal(bench: Bench, candidate: Candidate) -> Suspicion | None:
    base, variant = candidate
    left, sign, right = base.assertion
    if sign == "==" or not left.free or not right.free or _has_a_settled_event(base.assertion):
        return None
    situation, rules = bench.reading.situation, [each.rule for each in variant.rewriters]
    # A display that stands alone is often a general statement, to which an example's definitions do not apply.
    if any(rule.premise.is_equation for rule in rules) and not (situation.before or situation.after):
        return None
    if any(rule.value.op == "var" and rule.value.value.name in bench.reading.spellings for rule in rules):
        return None
    turned = StepAssertion(left, OPPOSITE[sign], right)
    put_in = variant._replace(assertion=variant.assertion._replace(sign=turned.sign))
    lead = lead_of(bench, Candidate(base._replace(assertion=turned), put_in))
    if not lead or not lead.is_tested or not _has_sure_direction(bench, base):
        return None
    is_tight = variant.is_exact or bench.always(base, variant.assertion.equation)
    edit = Edit("relation", turned, left, left, False)
    doubt = Suspicion(candidate, "The opposite inequality holds.", edit)
    if is_tight and not strangers(variant.assertion)[0]:
        return doubt
    # That a term is dropped from the wrong side may only show that its sign was not read.
    # A free parameter that recurs on one side, as in Chernoff's bound, is no such term.
    lone = variant.assertion.left.free ^ variant.assertion.right.free
    is_parameter = all(not x.inputs and _occurrences(x, variant.assertion.term) > 1 for x in lone) and not lead.uses
    trials = bench.widest(weak := lead.core.assertion.weak)
    is_signless = (trials.margins(weak)[bench.admitted(trials, lead.core, lead.bounds)] >= 0).all()
    return (
        doubt._replace(needs_proof=True)
        if (is_signless or is_parameter) and all(x.premise.fact < _NEAR for x in lead.uses)
        else None
    )


def _occurrences(symbol: Symbol, term: Term) -> int:
    return int(term.value == symbol) + sum(_occurrences(symbol, arg) for arg in term.args if symbol in arg.free)


def _is_no_factor(symbol: Symbol) -> bool:
    """Whether it may be a mean or a chance that was read as a letter."""
    return symbol.name in ("E", "P") and not symbol.inputs


def _is_telling(bench: Bench, edit: Edit, candidate: Candidate) -> bool:
    """Whether no premise that was missed would explain the edit's success just as well."""
    before, after = candidate.variant.assertion, candidate.variant.replayed(edit.edited)
    was_defined, is_defined = (bench.few.margins(each.weak) != 0 for each in (before, after))
    # Nobody writes a = a, so then the difference was meant.
    sides = [tidied(side) for side in edit.edited[::2]]
    if len({canonical(x) if x.op in ("apply", "limit") else plain(x) for x in sides}) == 1:
        return False
    if (was_defined & is_defined).sum() < _STILL_DEFINED * was_defined.sum():
        return False
    # Nor is a term of a sequence given by itself.
    if edit.kind == "index" and any(x.op == "apply" and x in subterms(y) for x, y in (sides, sides[::-1])):
        return False
    if not before.is_equation and _has_a_settled_event(before):
        return False
    if any(x.op == "limit" for x in before[::2]) and any(x.name in bench.reading.spellings for x in before.free):
        return False  # an example of an opaque term does not behave as the term does in the limit
    if not before.is_equation and edit.kind in ("sign", "exponent", "numeral"):
        # A bound of which a part merely cancels is easier, and no likelier to be meant.
        was, now = (canonical(each.left if edit.is_left else each.right).free for each in (before, after))
        if now < was:
            return False
    if edit.kind == "factor" and any(map(_is_no_factor, edit.new.free)):
        return False
    if edit.kind == "name":
        whole, strays, meant = bench.reading.step.term, edit.old.free - edit.edited.free, edit.new.free
        is_lone = len(strays) == 1 and all(_occurrences(x, whole) == 1 and not x.inputs for x in strays)
        is_plain = all(x.name not in bench.reading.spellings for x in (*strays, *meant))
        is_shared = all(x in after.left.free and x in after.right.free for x in meant if not x.name.startswith("#"))
        is_long = min(side.size for side in (after.left, after.right)) >= _LONG_ENOUGH
        return before.is_equation and is_lone and is_plain and is_shared and is_long and not after.is_trivial
    if edit.kind == "sign" and edit.old.random:
        # A random sign may well have the law of its opposite.
        return not any(x.random and x.name.startswith(_RANDOM_SIGNS) for x in edit.old.free)
    return True


def _is_direct(candidate: Candidate) -> bool:
    """Whether each premise was used as it stands, or is so near that it may have been rearranged."""
    rules = (each.rule for each in candidate.variant.rewriters)
    return all(rule.pattern in (rule.premise.assertion or ()) or rule.premise.fact < _NEAR for rule in rules)


def _compares_values(assertion: StepAssertion) -> bool:
    """Whether the sides take an arbitrary function at different places, so that its unread traits would matter."""

    def values_in(side: Term) -> set[Term]:
        parts = subterms(plain(side), into=lambda part: () if part.op in ("grad", "diff") else part.args)
        return {x for x in parts if x.op in ("grad", "diff") or (x.op == "apply" and {*x.value.inputs} != {INTEGER})}

    return values_in(assertion.left) != values_in(assertion.right)


def _noun(edit: Edit) -> str:
    return "factor" if edit.kind == "multiple" else edit.kind


def _near_miss(search: Inquiry, candidate: Candidate, deadline: Deadline) -> Iterator[Suspicion]:
    bench, (base, variant) = search.bench, candidate
    admitted, loose = bench.admitted(bench.few, base), list[Suspicion]()
    is_closed = not strangers(variant.assertion)[0]
    for edit in edits_of(base.assertion, ORDER if strangers(variant.assertion)[0] <= _MOST_STRANGERS else ("sign",)):
        if deadline.left < 0:
            break
        repaired = variant.replayed(edit.edited)
        if (bench.few.margins(repaired.weak)[admitted] < 0).any() or not _is_telling(bench, edit, candidate):
            continue
        if bench.always(base, repaired.equation):
            # Two probabilities are equal wherever both are zero.
            if (repaired.is_equation and repaired.left.op == "P") or not search.rescued(candidate, 1):
                yield Suspicion(candidate, f"One changed {_noun(edit)} makes it exact.", edit)
            return
        is_apt = edit.kind in ("sign", "numeral", "multiple", "exponent") if is_closed else edit.kind == "exponent"
        if not loose and is_apt and variant.is_exact and not _compares_values(variant.assertion):
            tally = bench.tally(bench.widest(repaired.weak), base, repaired.weak)
            if tally.holds and (tally.margins[tally.margins > _A_TIE] < _TIGHT).any():
                loose.append(
                    Suspicion(candidate, f"One changed {_noun(edit)} makes it hold, with no room to spare.", edit)
                )
    yield from loose if loose and _is_beyond_rescue(search, candidate) else ()


def _is_beyond_rescue(search: Inquiry, candidate: Candidate) -> bool:
    bench, goal = search.bench, candidate.variant.assertion.weak
    given = bench.admitted(trials := bench.widest(goal), candidate.base, candidate.base.needs) & trials.is_positive
    is_sure = _has_sure_direction(bench, candidate.base)
    return is_sure and not search.rescued(candidate, 2) and not holds_in_the_limit(trials, goal, given)


def _are_tied(names: frozenset[Symbol], equations: list[Term]) -> bool:
    """An equation with a name of its own can be met by that name, whatever values the others have."""
    equations = connected(names, equations)
    for k, equation in enumerate(equations):
        rest = equations[:k] + equations[k + 1 :]
        if equation.free - names - symbols_of(*rest):
            return _are_tied(names, rest)
    return bool(equations)


def _is_explicit(search: Inquiry, candidate: Candidate) -> bool:
    """Whether it is about the same plain numbers on both sides, and no unused equation might tie those together."""
    assertion, bench = candidate.variant.assertion, search.bench
    is_plain = all(x.op == "var" and x.sort == REAL and not x.random for x in leaves(assertion.left, assertion.right))
    is_opaque = any(symbol.name in bench.reading.spellings for symbol in assertion.free)
    is_tied = _are_tied(assertion.free, [x.condition for x in bench.reading.premises if x.is_equation])
    return is_plain and not (is_opaque or is_tied or strangers(assertion)[0]) and candidate.base.is_equivalent


def is_bridged(bench: Bench, first: LatexRelation | None, second: LatexRelation | None) -> bool:
    """Whether the two links hold when the side between them is left out, which then holds no other name."""
    if first is None or second is None or first.sign != "=" or second.sign != "=":
        return False
    with suppress(FormulaError, SortError):
        bridge, middle = (
            bench.reading.assertion(first._replace(right=second.right)),
            bench.reading.assertion(first).right,
        )
        return (
            middle.free <= bridge.free and not bridge.is_trivial and any(map(bench.always, cores_of(StepCore(bridge))))
        )
    return False


def _is_defined(search: Inquiry) -> bool:
    """Whether a premise defines the step's left side already."""
    equations = (x.assertion for x in search.bench.reading.premises if x.assertion and x.is_equation)
    return any(each.left is search.assertion.left for each in equations)


def _doubts(search: Inquiry, deadline: Deadline) -> Iterator[Suspicion]:
    bench, situation = search.bench, search.bench.reading.situation
    # A name that stands alone on the left of a lone equation may be getting a new meaning.
    is_lone = search.assertion.is_equation and not (situation.before or situation.after)
    # Of a side that was not understood at all, nothing can be said.
    is_opaque = any(x.op == "var" and x.value.name in bench.reading.spellings for x in search.assertion[::2])
    if is_opaque or situation.is_excused or (is_lone and search.assertion.left.op == "var" and _is_defined(search)):
        return
    yield from echoed(search)
    failing = []
    for candidate in filter(_is_direct, search.candidates):
        goal = candidate.variant.assertion.weak
        yield from filter(None, [_reversal(bench, candidate)])
        is_near = strangers(candidate.variant.assertion)[0] <= _MOST_STRANGERS
        if is_near or (search.assertion.is_equation and not candidate.variant.rewriters):
            if bench.tally(bench.widest(goal), candidate.base, goal).fails:
                failing.append(candidate)
                yield from _near_miss(search, candidate, deadline)
    yield from misshapen(search)
    for candidate in (each for each in failing if not each.variant.rewriters):
        if is_bridged(bench, situation.link, situation.after) and _is_beyond_rescue(search, candidate):
            yield Suspicion(
                candidate, "The lines before and after its right side agree with each other, and not with it."
            )
        is_a_link = situation.before or situation.after
        if is_a_link and _is_explicit(search, candidate) and _is_beyond_rescue(search, candidate):
            yield Suspicion(candidate, "It is about plain numbers alone, and no simple condition on them rescues it.")


def doubts(search: Inquiry, deadline: Deadline) -> Iterator[Suspicion]:
    """The surest first."""
    situation = search.bench.reading.situation
    for doubt in _doubts(search, deadline):
        is_inherited = doubt.edit is not None and doubt.edit.is_left and situation.before is not None
        yield doubt._replace(shares_a_slip=is_inherited or is_bridged(search.bench, situation.before, situation.link))
