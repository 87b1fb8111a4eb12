"""That a mean exists. The kernel adds up the weights of a body's parts; this finds out what is known of their sizes."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import inf

from lemmacheck.verify.search.theories.chance import laws, rewrites
from lemmacheck.verify.search.theories.chance.independence import factorised
from lemmacheck.verify.search.theories.chance.parts import (
    MEAN_OPS,
    combination,
    exp,
    has_mean,
    limits,
    mean,
    random_names,
    random_parts,
)
from lemmacheck.verify.search.theories.chance.stepping import by_algebra, specialise_for
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.relevance import atoms_of
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.trusted.theories.chance.integrability import Integrable, MomentWeights, power_in
from lemmacheck.verify.trusted.theories.definedness import is_pointwise, size_of
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.binding import at, rewritten
from lemmacheck.verify.trusted.written.operations import TRUE, compare, make, minus, times, total, zero_of
from lemmacheck.verify.trusted.written.tree import CONDITION, ONE, REAL, ZERO, Term, number, subterms

_ORDERS = (1, 2, 4, 8)  # of the moments that are asked of a sum's terms, or of a named law


def asks_for_a_mean(sequent: Sequent) -> bool:
    return sequent.goal.op == "finite" and sequent.goal.args[0].op in MEAN_OPS


def moment(term: Term, order: int) -> Term:
    return make("pow", size_of(term), number(order))


def _between(lower: Term, term: Term, upper: Term) -> Term:
    return make("and", compare(lower, "<=", term), compare(term, "<=", upper))


def _bases(body: Term) -> Iterator[Term]:
    """The body, and each term of which it is a power."""
    yield body
    if power := power_in(body):
        yield from _bases(power[0])


class Sizes:
    """What has been shown about the sizes of random terms, on the way to the mean of one body."""

    def __init__(self, script: Script, body: Term) -> None:
        self.script, self.body, self.weights = script, body, MomentWeights(script.sequent)
        self.conditions: list[Term] = []
        self.bodies: list[Term] = []  # whose means exist
        self._claims: set[Term] = set()

    def learn(self, condition: Term) -> None:
        self.weights.learn(condition)
        self.conditions.append(condition)

    def claim(self, condition: Term) -> bool:
        """Learns it, if it can be proved."""
        if condition not in self._claims:
            self._claims.add(condition)
            if not self.script.have(condition):
                return False
            self.learn(condition)
        return condition in self.conditions

    def read_means(self) -> None:
        for fact in self.script.sequent.facts:
            if fact.op == "finite" and fact.args[0].op in MEAN_OPS and fact not in self.conditions:
                self.learn(fact)
                self.bodies.append(fact.args[0].args[0])

    def lacking(self, term: Term) -> list[Term]:
        return [part for part in combination(self.script.sequent, term).coefficients if self.weights.of(part) > 1]

    def spelling(self) -> Term | None:
        """Of the body, in which its mean plainly exists. Products that have no mean of their own may still be there as
        parts of bodies that have one."""
        sequent, rest, taken = self.script.sequent, self.body, list[Term]()
        if self.weights.of(rest) <= 1:
            return rest
        spare = [body for body in self.bodies if body.sort == rest.sort]
        while needy := self.lacking(rest):
            wanted, choices = combination(sequent, rest).coefficients, []
            for body in spare:
                own = combination(sequent, body).coefficients
                for part in (part for part in needy if part in own and own[part].op == "num"):
                    multiple = times(1 / own[part].value, wanted[part], body)
                    choices.append((len(self.lacking(minus(rest, multiple))), body, multiple))
            if not choices:
                return None
            _, body, multiple = min(choices, key=lambda choice: choice[0])
            spare.remove(body)
            rest, taken = minus(rest, multiple), [*taken, multiple]
        return total([*taken, sequent.normal(rest)])

    def needy(self) -> list[Term]:
        """The parts of the products that lack a mean, the innermost first."""
        parts = random_parts(*self.lacking(self.body), self.body)
        return [part for part in parts if part.sort != CONDITION and self.weights.of(part) > 0]

    def wanted_order(self, part: Term) -> int:
        """The least moment of the part with which the body would have a mean, or else the second."""
        for order in _ORDERS:
            weights = MomentWeights(self.script.sequent)
            for condition in (*self.conditions, has_mean(moment(part, order))):
                weights.learn(condition)
            holders = [each for each in self.lacking(self.body) if part in subterms(each)]
            if weights.of(self.body) <= 1 or all(weights.of(each) <= 1 for each in holders):
                return order
        return 2


def _solve_for_summands(sizes: Sizes) -> None:
    """If u and all its summands but one have a moment, so has that one."""
    sequent, weight = sizes.script.sequent, sizes.weights.of
    for base in [base for body in sizes.bodies for base in _bases(body)] * 2:
        fixed, coefficients = combination(sequent, base)
        for part, c in coefficients.items():
            others = [times(k, other) for other, k in coefficients.items() if other is not part]
            size = make("div", size_of(minus(base, total([fixed, *others]))), size_of(c))
            if weight(size) < weight(part):
                sizes.claim(compare(size_of(part), "<=", size))


def _from_bounds(sizes: Sizes) -> None:
    sequent, weight = sizes.script.sequent, sizes.weights.of
    for fact in sequent.facts:
        if fact.op == "==" and fact.random:
            for left, right in (fact.args, fact.args[::-1]):
                if weight(right) < weight(left):
                    sizes.learn(compare(left, "==", right))
    bounded = (side for fact in sequent.facts if fact.random and fact.op in ("<", "<=") for side in fact.args)
    names = random_names(sizes.body, *sizes.bodies)
    for term in [*sizes.needy(), *(side for side in bounded if side.random and random_names(side) <= names)]:
        if term.sort == REAL and weight(term) > 0:
            lower, upper = (min(ends, key=weight, default=None) for ends in limits(sequent, term))
            if lower and upper and max(weight(lower), weight(upper)) < weight(term):
                if lower is ZERO:
                    sizes.script.have(compare(ZERO, "<=", term), by_algebra(sizes.script.prover))
                is_size = term.op in ("abs", "norm", "frobenius", "opnorm")
                if sizes.claim(compare(term, "<=", upper) if is_size else _between(lower, term, upper)):
                    sizes.bodies += [term] * (weight(term) <= 1)


def _from_laws(sizes: Sizes) -> None:
    known = laws.laws_in(sizes.script.sequent)
    for part in sizes.needy():
        if part in known:
            order = max(sizes.wanted_order(part), 2) * (1 + (len(random_names(sizes.body)) > 1))
            laws.averaged(sizes.script, make("pow", part, number(min(order, _ORDERS[-1]))))
    sizes.read_means()


def _from_terms(sizes: Sizes) -> None:
    """Of a finite sum or a maximum."""
    for part in sizes.needy():
        if part.op in ("sum", "maximum", "minimum") and all(end.sort == REAL for end in part.args[1:]):
            terms, a, b = part.args
            kind = "number" if part.sort == REAL else part.sort.kind
            name = f"moment-of-a-sum/{kind}" if part.op == "sum" else "moment-of-a-maximum"
            if Fraction(1, order := sizes.wanted_order(part)) < sizes.weights.of(part):
                sizes.script.apply(name, X=terms, a=a, b=b, p=order)
                sizes.read_means()


def _from_growth(sizes: Sizes) -> None:
    """A Lipschitz function, and the gradient of a smooth one, grow at most linearly."""
    for part in sizes.needy():
        for fact in sizes.script.sequent.facts if part.op in ("apply", "grad") else ():
            f, x = fact.args[0] if fact.args else TRUE, part.args[-1]
            if fact.op in ("lipschitz", "smooth") and x.sort == f.value.sort and x.random:
                origin, size = zero_of(x.sort), size_of(x)
                if part.op == "grad" and part.args[0] is f:
                    change, bound = minus(part, make("grad", f, origin)), size
                elif part is at(f, x) and fact.op == "lipschitz":
                    change, bound = minus(part, at(f, origin)), size
                elif part is at(f, x) and x.sort != REAL:
                    tangent = total([at(f, origin), make("dot", make("grad", f, origin), x)])
                    change, bound = minus(part, tangent), make("pow", size, number(2))
                else:
                    continue
                if sizes.weights.of(bound) < sizes.weights.of(part):
                    if sizes.claim(compare(size_of(change), "<=", times(fact.args[1], bound))):
                        sizes.bodies.append(change)
    _solve_for_summands(sizes)


def _from_whole_products(sizes: Sizes) -> None:
    script = sizes.script
    for body in sizes.lacking(sizes.body):
        if laws.averaged(script, body) is None and factorised(script, body) is None and body.op == "product":
            script.apply("independent-product", X=body.args[0], a=body.args[1], b=body.args[2])
    sizes.read_means()


def _from_other_spellings(sizes: Sizes) -> None:
    """Of a power with a random exponent, and of any function of a term that takes two values."""
    script = sizes.script
    for body in sizes.lacking(sizes.body) if laws.laws_in(script.sequent) else ():
        if new := rewrites.as_exponential(script, mean(body)) or rewrites.by_cases(script, mean(body)):
            if sizes.claim(make("finite", new)):
                sizes.learn(compare(body, "==", new.args[0]))


def _majorants(sizes: Sizes, part: Term) -> Iterator[Term]:
    """Guesses at a term that is at least as large: a multiple of a known exponential, the values at the ends of a
    range, and the sum of all that has a mean."""
    sequent, weight = sizes.script.sequent, sizes.weights.of
    kin = [body for body in sizes.bodies if body.sort == REAL and random_names(body) <= random_names(part)]
    for body in kin if part.op == "exp" else ():
        if body.op == "exp" and not (shift := sequent.normal(minus(part.args[0], body.args[0]))).random:
            yield times(exp(shift), body)
    if part.op == "pow" and part.args[1].op == "num":
        yield make("pow", size_of(part.args[0]), part.args[1])
    atoms = [atom for atom in atoms_of(sequent.normal(part)) if atom.random and atom.sort == REAL]
    ends = [end for atom in atoms[:1] for side in limits(sequent, atom) for end in side[:1] if not end.random]
    at_ends = [size_of(rewritten(sequent.normal(part), {atoms[0]: end})) for end in ends]
    at_ends = [each for each in at_ends if not each.random]
    if at_ends:
        yield total([ONE, *at_ends])
    if known := [size_of(x) for x in dict.fromkeys([*kin, *atoms]) if weight(x) <= 1]:
        yield total([ONE, *at_ends, *known])


def _is_past_polynomials(term: Term) -> bool:
    """Whether the scalar prover sees more in it than the weights do."""
    parts = subterms(term, into=lambda part: part.args if is_pointwise(part) and part.op != "indicator" else ())
    plain = ("add", "neg", "mul", "abs", "indicator")
    others = (part for part in parts if part.random and is_pointwise(part) and part.op not in plain)
    return is_pointwise(term) and any(power_in(part) is None for part in others)


def _by_domination(sizes: Sizes) -> None:
    def is_unknown(part: Term) -> bool:
        return sizes.weights.of(part) == inf and part.op not in ("add", "mul", "neg", "abs")

    inner = (part for part in sizes.needy() if is_unknown(part))
    for part in (part for parts in (inner, sizes.lacking(sizes.body)) for part in parts):
        if _is_past_polynomials(part) and sizes.weights.of(part) > 1 and sizes.spelling() is None:
            guesses = (each for each in _majorants(sizes, part) if sizes.weights.of(each) < sizes.weights.of(part))
            any(sizes.claim(compare(size_of(part), "<=", each)) for each in guesses)


def _from_general_facts(sizes: Sizes) -> None:
    specialise_for(sizes.script, sizes.body)
    sizes.read_means()
    laws.add_supports(sizes.script, sizes.body)


Stage = Callable[[Sizes], None]
STAGES: tuple[Stage, ...] = (
    Sizes.read_means,
    _from_general_facts,
    _solve_for_summands,
    _from_bounds,
    _solve_for_summands,
    _from_laws,
    _from_terms,
    _from_growth,
    _from_whole_products,
    _from_bounds,
    _from_other_spellings,
)
GUESSES: tuple[Stage, ...] = (_by_domination,)


def _fewest(sequent: Sequent, body: Term, conditions: list[Term]) -> tuple[Term, ...]:
    """So that the steps which led to the others can be pruned."""

    def suffice(chosen: list[Term]) -> bool:
        weights = MomentWeights(sequent)
        for condition in chosen:
            weights.learn(condition)
        return weights.of(body) <= 1

    for condition in conditions[::-1]:
        if suffice(others := [each for each in conditions if each is not condition]):
            conditions = others
    return tuple(conditions)


def by_sizes(prover: Prover, sequent: Sequent, stages: tuple[Stage, ...]) -> Proved | None:
    sizes = Sizes(Script(prover, sequent), sequent.goal.args[0].args[0])
    for stage in stages:
        stage(sizes)
        if (body := sizes.spelling()) is not None:
            step = Integrable(body, _fewest(sizes.script.sequent, body, sizes.conditions))
            return sizes.script.finish(lambda rest: prover.by(rest, step, prover.routinely))  # noqa: B023
    return None
