"""Shortens products by the equations that are known: that of each inverse, and any among the givens."""

from collections.abc import Iterator
from typing import NamedTuple

from lemmacheck.verify.search.theories.matrices.words import Letters, closed, is_matrix, letters_of, parts_of, turned
from lemmacheck.verify.search.theories.prover import Proved
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent, asks_the_kernel
from lemmacheck.verify.trusted.written.binding import rebuilt, rewritten
from lemmacheck.verify.trusted.written.operations import compare, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.tree import ONE, REAL, ZERO, Term, number, subterms

_MOST_PASSES, _LARGEST_TERM = 10, 4000


class Shortening(NamedTuple):
    """A known equation, solved for its longest product."""

    word: Term
    value: Term


def _rank(word: Term) -> tuple[int, int, list[int]]:
    letters = letters_of(word)
    return len(letters), sum(letter.op == "pow" for letter in letters), [letter.order for letter in letters]


def _shortening(sequent: Sequent, fact: Term) -> Shortening | None:
    for side, value in (fact.args, fact.args[::-1]):
        # A term of a sequence stands for its definition, and a power for the one before it.
        word = sequent.normal(side)
        if word.op == side.op and word.op in ("apply", "pow") and word not in closed(sequent.normal(value)):
            return Shortening(word, value)
    weight, found = _solved(sequent, fact)
    return found if weight.op == "num" else None


def _solved(sequent: Sequent, fact: Term) -> tuple[Term, Shortening | None]:
    """For its longest product, with the coefficient by which that takes a division."""
    parts = parts_of(sequent, minus(*fact.args))
    pure = [part for part in parts if part[1].op in ("mul", "inverse")]
    weight, word = max(pure, key=lambda part: _rank(part[1]), default=(ONE, ONE))
    scale = sequent.normal(make("div", number(-1), weight))
    rest = [times(scale, *part) for part in parts if part[1] is not word]
    return weight, Shortening(word, total(rest, word.sort)) if pure else None


def _add_divided(script: Script, fact: Term) -> None:
    """Solves an equation whose longest product has a coefficient that is not a numeral, if that is not zero."""
    weight, rule = _solved(script.sequent, fact)
    if weight.op == "num" or rule is None:
        return
    gap, excess = minus(*fact.args), minus(ONE, make("div", weight, weight))
    spelled = compare(total([make("div", gap, weight), times(excess, rule.word)]), "==", zero_of(gap.sort))

    def by_division(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        is_done = inner.have(compare(excess, "==", 0)) and inner.replace(
            {gap: zero_of(gap.sort), excess: ZERO}, spelled
        )
        return inner.finish(script.prover.known) if is_done else None

    script.have(compare(rule.word, "==", rule.value), by_division)


def shortenings(sequent: Sequent) -> list[Shortening]:
    equations = (fact for fact in sequent.facts if fact.op == "==" and fact.args[0].sort.sizes)
    found = (_shortening(sequent, fact) for fact in equations if any(map(is_matrix, subterms(fact))))
    rules = {rule.word: rule for rule in reversed(list(filter(None, found)))}
    # A recurrence is followed for one step, back to the term that the goal is likely to have as well.
    earlier = set(closed(*(sequent.normal(rule.value) for rule in rules.values() if rule.word.op == "apply")))
    return [rule for rule in rules.values() if rule.word.op != "apply" or rule.word not in earlier]


class Shortener:
    """Regroups a term in normal form, so that a rule's word stands in it as one subterm, which can be replaced."""

    def __init__(self, sequent: Sequent, rules: list[Shortening] | None = None) -> None:
        self.sequent, self.rules = sequent, rules or shortenings(sequent)
        self._spellings: dict[Letters, tuple[Term, Shortening]] = {}
        for rule in self.rules:
            if is_matrix(rule.word):
                self._spellings[turned(sequent, letters_of(rule.word))] = make("transpose", rule.word), rule
        self._spellings |= {letters_of(rule.word): (rule.word, rule) for rule in self.rules}
        self._used: dict[Term, Term] = {}

    def _grouped(self, letters: Letters) -> Term | None:
        for start in range(len(letters)):
            for end in range(start + 1, len(letters) + 1):
                if found := self._spellings.get(letters[start:end]):
                    self._used[found[1].word] = found[1].value
                    return times(*letters[:start], found[0], *letters[end:])
        return None

    def _readings(self, term: Term) -> Iterator[tuple[Term | None, Letters]]:
        """Each order in which its factors may be read, after the vector that an inner product has on its left."""
        letters = letters_of(term.args[-1])
        if term.op == "trace":
            yield from ((None, letters[k:] + letters[:k]) for k in range(len(letters)))
        else:
            yield term.args[0], letters
            yield letters[-1], (*turned(self.sequent, letters[:-1]), term.args[0])

    def _regrouped(self, term: Term, done: dict[Term, Term]) -> Term:
        if term.op in ("dot", "trace"):
            for left, letters in self._readings(term):
                if grouped := self._grouped(letters):
                    return make(term.op, *filter(None, [left, grouped]))
        elif term.sort.sizes and (term.op != "mul" or term.args[0].sort != REAL):
            if term.op != "add" and (grouped := self._grouped(letters_of(term))):
                return grouped
        return rebuilt(term, [done[arg] for arg in term.args])

    def one_pass(self, term: Term) -> tuple[Term, dict[Term, Term]]:
        """The term regrouped, with the replacements that it is ready for."""
        done: dict[Term, Term] = {}
        self._used, normal = {}, self.sequent.normal(term)
        for part in subterms(normal) if self.rules else ():
            done[part] = self._regrouped(part, done)
        return done.get(normal, normal), self._used

    def passes(self, term: Term) -> Iterator[tuple[Term, dict[Term, Term]]]:
        for _ in range(_MOST_PASSES):
            grouped, replacements = self.one_pass(term)
            if not replacements or grouped.size > _LARGEST_TERM:
                return
            yield grouped, replacements
            term = rewritten(grouped, replacements)

    def shortened(self, term: Term) -> Term:
        """In normal form. Nothing is proved."""
        for grouped, replacements in self.passes(term):
            term = rewritten(grouped, replacements)
        return self.sequent.normal(term)

    def shorten(self, script: Script, fact: Term | None = None) -> bool:
        """The fact, which gives way to its shorter form, or else the goal. Returns whether anything was done."""
        before, longer = script.proof, [fact]
        for grouped, replacements in self.passes(fact or script.sequent.goal):
            if not script.replace(replacements, grouped, is_goal=fact is None):
                break
            longer.append(rewritten(grouped, replacements))
        if fact and longer[1:]:
            script.add(Without(tuple(filter(None, longer[:-1]))))
        return script.proof is not before


def add_relations(script: Script, *terms: Term) -> None:
    """The equations of the inverses, powers and orthogonal matrices in these terms, where they can be had."""
    sequent = script.sequent
    parts = dict.fromkeys(closed(*map(sequent.normal, terms)))
    for part in parts:
        if part.op == "inverse":
            (inner,) = part.args
            if not script.sequent.has(compare(times(inner, part), "==", make("identity", inner.sort.sizes[0]))):
                before_it = len(script.sequent.facts)
                script.apply("inverse", A=inner)
                for fact in script.sequent.facts[before_it:]:
                    if fact.op == "==" and is_matrix(fact.args[0]):
                        _add_divided(script, fact)
        elif part.op == "pow" and is_matrix(part):
            base, before = part.args[0], sequent.normal(minus(part.args[1], 1))
            if sequent.normal(make("pow", base, before)) in parts or before.size < part.args[1].size:
                script.apply("next-power", A=base, k=before)
    for fact in sequent.facts:
        if fact.op == "orthogonal" and not sequent.has(
            compare(make("pow", make("det", *fact.args), number(2)), "==", 1)
        ):
            script.apply("orthogonal", A=fact.args[0])


def shorten_all(script: Script) -> bool:
    """The goal, and the facts that are not themselves rules."""
    if asks_the_kernel(script.sequent.goal):
        return False
    add_relations(script, script.sequent.goal)
    shortener = Shortener(script.sequent)
    for fact in script.sequent.facts if shortener.rules else ():
        if fact.op in ("<", "<=") or (fact.op == "==" and fact.args[0].sort == REAL):
            shortener.shorten(script, fact)
    return shortener.shorten(script)
