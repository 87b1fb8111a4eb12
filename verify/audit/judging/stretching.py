"""The last try at a step that is neither proved nor suspected: a deeper search, with premises that may not apply here.

Each such premise is listed as a condition. The search comes after that for slips, so that it hides none of them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain as in_turn
from itertools import islice

from lemmacheck.reports.audit.record import AuditStep
from lemmacheck.verify.audit.judging import conjectures
from lemmacheck.verify.audit.judging.bench import Bench
from lemmacheck.verify.audit.judging.bounding import SafeRoutes
from lemmacheck.verify.audit.judging.clearing import Lead, bases_of, proof_of
from lemmacheck.verify.audit.judging.cores import StepCore
from lemmacheck.verify.audit.judging.forms import ARITHMETIC, StepAssertion, summands
from lemmacheck.verify.audit.judging.premises import Premise, is_letter, trait_of
from lemmacheck.verify.audit.judging.reading import Reading
from lemmacheck.verify.audit.judging.rewriting import PremiseUse, Rule, RuleApplier
from lemmacheck.verify.audit.judging.trials import USUALLY_COUNTS, Nature
from lemmacheck.verify.runtime.deadline import Deadline
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.theories.problem import sizes_in
from lemmacheck.verify.trusted.written.binding import for_all
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.operations import all_of, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import ONE, ZERO, SortError, Term, subterms, symbols_of, variable

_SEARCH_SHARE, _GUESS_SHARE, _MOST_LEADS, _NEAR = 0.15, 0.45, 3, 8


class _Supposing(Reading):
    """A reading with other premises."""

    def __init__(
        self, reading: Reading, premises: Iterable[Premise], traits: Mapping[tuple[str, str], Term | None] | None = None
    ) -> None:
        vars(self).update(vars(reading))
        self._supposed, self._nature = list(premises), reading.nature
        self._nature = self._nature._replace(traits={**self._nature.traits, **(traits or {})})
        vars(self).pop("premises", None)

    @cached_property
    def premises(self) -> list[Premise]:
        return self._supposed

    @property
    def nature(self) -> Nature:
        return self._nature


def _widened(premise: Premise, reading: Reading) -> Premise | None:
    """For all values of the letters that it puts into functions, and that no equation defines."""
    fact, parts = reading.situation.facts[premise.fact], list(subterms(premise.condition))
    is_general = fact.role == "remark" or any(x.op == "apply" for x in parts)
    arguments = symbols_of(*(x for x in parts if x.op not in (*ARITHMETIC, "var", "chain") or x.op in ("log", "exp")))
    defined = symbols_of(*(x.assertion.left for x in reading.premises if x.assertion and _defines_a_letter(x)))
    letters = {x for x in arguments - defined - sizes_in(premise.condition) if not x.inputs and is_letter(x)}
    letters = {x for x in letters if x not in reading.step.free or x.name in reading.nature.integers}
    if premise.assertion and not premise.is_range and is_general and letters - premise.generic:
        return premise._replace(generic=premise.generic | letters, is_doubtful=True)
    return None


def _defines_a_letter(premise: Premise) -> bool:
    return premise.is_equation and premise.condition.args[0].op == "var"


def _may_be_borrowed(premise: Premise, step: StepAssertion) -> bool:
    """Neither the step itself, nor the choice of a special case such as a_k = 0."""
    if not premise.assertion or premise.is_range or plain(premise.condition) is plain(step.term):
        return False
    sides = premise.assertion[::2]
    is_named = any(x.op == "var" or (x.op == "apply" and symbols_of(*x.args)) for x in sides)
    return not (premise.is_equation and is_named and not all(x.free for x in sides))


def with_remote_facts(reading: Reading) -> Reading:
    """Unless those change how the step is read."""
    situation, near = reading.situation, len(reading.situation.facts)
    with suppress(FormulaError, SortError):
        if situation.remote:
            wider = Reading(
                situation._replace(facts=(*situation.facts, *situation.remote)), is_euclidean=reading.is_euclidean
            )
            if wider.step == reading.step:
                kept = (x for x in wider.premises if x.fact < near or _may_be_borrowed(x, reading.step))
                return _Supposing(wider, (x._replace(is_doubtful=x.fact >= near) for x in kept))
    return reading


def _supposed(core: StepCore, *premises: Premise) -> Lead:
    return Lead(core, [PremiseUse(each, each.condition, False) for each in premises], is_tested=False)


def _with_weights(bench: Bench, base: StepCore) -> Iterator[Lead]:
    """The examples get weights that add up to 1."""
    for weight, x, mass in dict.fromkeys(conjectures.weights(bench.reading)):
        scaled = make("div", weight, mass)
        rule = Rule(conjectures.unstated(chain(weight, "==", scaled), frozenset([x])), weight, scaled, True)
        if (made := RuleApplier(rule).applied(base.assertion)) and bench.always(base._replace(assertion=made[0])):
            yield _supposed(base, conjectures.unstated(chain(mass, "==", ONE)))


def _unrolled(bench: Bench, base: StepCore) -> Iterator[Lead]:
    """A recurrence is taken to hold from the first term that the step names."""
    values = [x for x in subterms(*base.assertion[::2]) if x.op == "apply"]
    for premise in (x for x in bench.premises if x.assertion and not x.is_range and x.fact < _NEAR):
        terms = [x for x in subterms(premise.condition) if x.op == "apply"]
        for later in terms:
            for k, place in ((k, place) for k, place in enumerate(later.args) if place.op == "add"):
                match summands(place):
                    case [(1, index), (sign, step)] if index.op == "var" and step is ONE:
                        starts = {x.args[k] for x in values if x.value == later.value} & {ZERO, ONE}
                        is_recurrence = any(x.value == later.value and x.args[k] is index for x in terms)
                        for start in starts if is_recurrence else ():
                            guard = all_of(make("integer", index), chain(start, "<=" if sign > 0 else "<", index))
                            condition = for_all(index.value, guard, premise.condition, index.value.name)
                            yield _supposed(base, premise._replace(condition=condition, is_doubtful=True, provided=()))
                            return


def _about_matrices(bench: Bench, base: StepCore) -> Iterator[Lead]:
    """No example meets an equation or an order between matrices by chance, so the kernel is simply asked."""
    arrays = {x for x in base.assertion.free if x.sort.sizes}
    near = [
        x
        for x in bench.premises
        if 0 <= x.fact < _NEAR and x.condition.args and x.condition.args[0].sort.sizes and x.condition.op != "!="
        if x.condition.args[0].op not in ("var", "apply") and {y for y in x.condition.free if y.sort.sizes} <= arrays
    ]
    if near:
        yield _supposed(base, *near[:_MOST_LEADS])


def _independent(bench: Bench, base: StepCore) -> Iterator[Lead]:
    if condition := conjectures.independence(base.assertion):
        stated = [x for x in bench.premises if x.condition is condition]
        yield _supposed(base, *stated or [conjectures.unstated(condition)])


_GUESSES: tuple[Callable[[Bench, StepCore], Iterator[Lead]], ...] = (
    _independent,
    _with_weights,
    _unrolled,
    _about_matrices,
)


def _is_new(lead: Lead) -> bool:
    return bool(lead.provisos) or any(use.premise.is_doubtful for use in lead.uses)


def _with_counts_from_one(lead: Lead) -> Lead | None:
    """The examples take a letter such as n to be at least 1, and the kernel has to be told."""
    counts = sorted(x for x in lead.core.assertion.free if x.name in USUALLY_COUNTS and not (x.inputs or x.sort.sizes))
    added = tuple(chain(variable(x), ">=", ONE) for x in counts)
    return lead._replace(provisos=(*lead.provisos, *added)) if added and not lead.core.assertion.is_equation else None


def searched(
    bench: Bench, step: StepAssertion, seconds: float, is_fit: Callable[[Lead], object] = bool
) -> AuditStep | None:
    """A lead that only adds premises to one that has failed is passed over."""
    deadline, failed = Deadline().within(seconds), list[set[Term]]()
    searches = (SafeRoutes(bench, base).leads(Deadline().within(_SEARCH_SHARE * seconds)) for base in bases_of(step))
    for lead in filter(is_fit, in_turn.from_iterable(searches)):
        if not any(each and each <= {*lead.givens} for each in failed):
            found, verdict = proof_of(bench, lead, deadline)
            if verdict == "refuted" and (counted := _with_counts_from_one(lead)):
                found, _ = proof_of(bench, counted, deadline)
            if found:
                shown = " ".join(each.text for each in (*found.premises, *found.conditions))
                found.names = {
                    x: latex for x, latex in bench.reading.spellings.items() if x in re.findall(r"\w+", shown)
                }
                return found
            failed.append({*lead.givens})
        if len(failed) >= _MOST_LEADS or deadline.left < 0:
            break
    return None


def derived(reading: Reading, seconds: float) -> AuditStep | None:
    """For a step that seems to define or assume something, as those after "we write" do, and may be a consequence."""
    if reading.situation.link.sign in (":=", "=:", r"\gets") or not reading.step.is_equation:
        return None
    return searched(Bench(reading), reading.step, seconds, lambda lead: not lead.provisos)


def _with_a_trait(reading: Reading, deadline: Deadline) -> AuditStep | None:
    for function, trait, parameter in conjectures.traits(reading):
        with suppress(SortError):
            if deadline.left > 0 and (condition := trait_of(function, trait, parameter)):
                premises = [*reading.premises, conjectures.unstated(condition)]
                bench = Bench(_Supposing(reading, premises, {(function.name, trait): parameter}))
                if found := searched(bench, reading.step, deadline.left / 2):
                    return found
    return None


def stretched(reading: Reading, seconds: float, *, is_plausible: bool = False) -> AuditStep | None:
    """If it `is_plausible`, the stated premises seemed to be enough, and have had their turn."""
    deadline, wider = Deadline().within(1.5 * seconds), with_remote_facts(reading)
    widened = filter(None, (_widened(premise, wider) for premise in wider.premises))
    bench = Bench(_Supposing(wider, [*wider.premises, *widened, *conjectures.bounds(wider)]))
    found = searched(bench, wider.step, seconds, _is_new if is_plausible else bool)
    base = bases_of(wider.step)[-1]
    for lead in (lead for guess in _GUESSES for lead in islice(guess(bench, base), 1) if not found):
        found = proof_of(bench, lead, deadline.within(_GUESS_SHARE * seconds))[0]
    return found or (None if is_plausible else _with_a_trait(wider, deadline))
