"""SymPy's suggestions for integrals and sums, which the kernel checks by differentiating or differencing back."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from flint import fmpq

from lemmacheck.numerics.certified import interval
from lemmacheck.numerics.certified.interval import Empty
from lemmacheck.verify.runtime.deadline import Deadline, OutOfTime, interrupted_at, off_the_clock
from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import BOTH, MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.sums.elementary_integrals import elementary_antiderivative
from lemmacheck.verify.search.tactics.sums.known_series import binomial_theorem, known_series
from lemmacheck.verify.search.tactics.sums.special_integrals import gamma_antiderivative, special_antiderivative
from lemmacheck.verify.search.tactics.sums.split_integrals import at_zero
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.case import Case
from lemmacheck.verify.trusted.kernel.rules.classical import KnownSeries
from lemmacheck.verify.trusted.kernel.rules.logic import Cut
from lemmacheck.verify.trusted.kernel.rules.ranges import inside
from lemmacheck.verify.trusted.kernel.rules.termwise import Telescoping
from lemmacheck.verify.trusted.kernel.rules.unfolding import Antiderivative, Reversed
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected, Step
from lemmacheck.verify.trusted.terms.calculus import is_continuous
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, log
from lemmacheck.verify.trusted.terms.logic import at_most, less
from lemmacheck.verify.trusted.terms.tree import (
    PI,
    ZERO,
    E,
    Expr,
    fresh,
    is_infinite,
    node,
    number,
    product,
    substitute,
    subterms,
    total,
)

_SHARED = [name for name, entry in FUNCTIONS.items() if entry.in_sympy]
_PLAIN = frozenset({"num", "var", "pi", "e", "neg", "div", "add", "mul", "pow", "sqrt", *_SHARED})
_DEFINED = ("log2", "log10")
_LARGEST_BODY = 60
_PATIENCE = 1.5  # seconds; where SymPy takes longer, it seldom comes back


def _to_sympy(term: Expr, symbols: dict[Expr, Any]) -> Any:
    import sympy

    builders: dict[str, Callable[..., Any]] = {
        "num": lambda: sympy.Rational(int(term.value.p), int(term.value.q)),
        "var": lambda: symbols[term],
        "pi": lambda: sympy.pi,
        "e": lambda: sympy.E,
        "neg": lambda a: -a,
        "div": lambda a, b: a / b,
        "add": sympy.Add,
        "mul": sympy.Mul,
        "pow": sympy.Pow,
    }
    return (builders.get(term.op) or getattr(sympy, term.op))(*(_to_sympy(arg, symbols) for arg in term.args))


def _from_sympy(expr: Any, variables: dict[Any, Expr]) -> Expr:
    if expr.is_Rational:
        return number(fmpq(int(expr.p), int(expr.q)))
    name = expr.func.__name__
    if name == "Piecewise":
        # The generic branch is the longest; the kernel will ask about the others.
        return _from_sympy(max((piece.expr for piece in expr.args), key=lambda part: part.count_ops()), variables)
    if expr.is_Symbol or name in ("Pi", "Exp1"):
        return variables[expr] if expr.is_Symbol else PI if name == "Pi" else E
    args = [_from_sympy(arg, variables) for arg in expr.args]
    if name in ("Add", "Mul"):
        return (total if name == "Add" else product)(args)
    if name not in ("Pow", "loggamma", "digamma", *_SHARED):
        raise ValueError(name)
    return node(name.lower(), *args)


def _primitive(body: Any, x: Any) -> Any:
    import sympy

    if body.is_Pow and body.exp.free_symbols and body.base.diff(x).has(x):
        raise ValueError  # SymPy takes long over (1 + x^2)^s, and answers with a hypergeometric function
    found = sympy.integrate(body, x, conds="none", manual=True)
    return sympy.integrate(body, x, conds="none", meijerg=False) if found.has(sympy.Integral) else found


def _geometric(body: Any, k: Any) -> Any:
    """For p(k) r^k with a polynomial p, whose coefficients may be anything: these only slow Gosper's algorithm down."""
    import sympy

    growth = next((power for power in body.atoms(sympy.Pow) if power.exp == k and not power.base.has(k)), None)
    if growth is None or growth not in sympy.Mul.make_args(body) or not (rest := body / growth).is_polynomial(k):
        return None
    # Summation by parts, until the differences of p run out.
    ratio, parts, rest = growth.base, list[Any](), sympy.Poly(rest, k, domain="EX")
    while not rest.is_zero:
        parts.append(rest.as_expr() * (-ratio) ** len(parts) / (ratio - 1) ** (len(parts) + 1))
        rest = rest.shift(1) - rest
    return growth * sympy.Add(*parts)


def _antidifference(body: Any, k: Any) -> Any:
    """By Gosper's algorithm, or else term by term, with digamma for simple poles and loggamma for logarithms."""
    import sympy
    from sympy.concrete.gosper import gosper_term

    for growth in body.atoms(sympy.exp):
        if (rate := growth.exp.diff(k)) != 0 and not rate.has(k):
            base = sympy.Dummy(positive=True)
            found = _antidifference(body.xreplace({growth: growth.subs(k, 0) * base**k}), k)
            return found.subs(base, sympy.exp(rate))
    if (found := _geometric(body, k)) is not None:
        return found
    if (ratio := gosper_term(body, k)) is not None:
        return sympy.factor(ratio * body)
    pieces = sympy.Add.make_args(sympy.apart(body, k) if body.is_rational_function(k) else sympy.expand(body))
    if len(pieces) > 1:
        return sympy.Add(*(_antidifference(piece, k) for piece in pieces))
    weight, shape = pieces[0].as_independent(k, as_Add=False)
    is_logarithm = shape.func is sympy.log
    slope, offset = sympy.Poly(shape.args[0] if is_logarithm else 1 / shape, k).all_coeffs()
    function = sympy.Function("loggamma" if is_logarithm else "digamma")
    if slope.is_negative or (offset.is_negative and not offset.is_number):
        # As in 1/(n - k), where the index runs towards the pole.
        mirrored = function(1 - k - offset / slope)
        return weight * (k * sympy.log(-slope) - mirrored if is_logarithm else mirrored / slope)
    special = function(k + offset / slope)
    return weight * (special + k * sympy.log(slope) if is_logarithm else special / slope)


def _by_definition(term: Expr) -> Expr:
    """Without the functions, such as log2, that SymPy does not know."""
    for part in subterms(term):
        if part.op in _DEFINED and (definition := FUNCTIONS[part.op].definition):
            return _by_definition(substitute(term, {part: definition(*part.args)}))
    return term


@lru_cache(maxsize=256)
def _suggest(method: Callable[..., Any], terms: tuple[Expr, ...], positive: frozenset[Expr]) -> Expr | None:
    terms = tuple(map(_by_definition, terms))
    if terms[0].size > _LARGEST_BODY or not all(part.op in _PLAIN for part in subterms(*terms)):
        return None
    with off_the_clock():
        import sympy

    names = frozenset[Expr]().union(*(term.free for term in terms))
    symbols = {x: sympy.Symbol(x.value, **{"positive" if x in positive else "real": True}) for x in names}
    patience = Deadline().within(_PATIENCE)
    try:
        with interrupted_at(patience):
            found = method(*(_to_sympy(term, symbols) for term in terms))
        return _from_sympy(found, {symbol: x for x, symbol in symbols.items()})
    except OutOfTime:
        if patience.left > 0:
            raise
        return None
    except Exception:  # SymPy fails in many ways, and all of them mean that it has no suggestion.
        return None


def _suggestion(case: Case, method: Callable[..., Any], body: Expr, x: Expr) -> Expr | None:
    return _suggest(
        method, (body, x), frozenset(y for y in body.free & case.variables if case.signs(y) == interval.POSITIVE)
    )


def antiderivative(case: Case, body: Expr, x: Expr) -> Expr | None:
    """SymPy is slow, and is not asked about an integrand that is plainly a special function's."""
    if plain := elementary_antiderivative(case, body, x):
        return _continuous(plain, case, x)
    special = special_antiderivative(case, body, x)
    if special and (_has_free_exponent(body) or not any(part.op == "betainc" for part in subterms(special))):
        return special
    found = _suggestion(case, _primitive, body, x)
    return (found and _continuous(_with_real_logarithms(found, case), case, x)) or special


def _has_free_exponent(body: Expr) -> bool:
    return any(part.op == "pow" and part.args[1].free for part in subterms(body))


def _with_real_logarithms(term: Expr, case: Case) -> Expr:
    """SymPy's log(u) stands for log(-u) where u is negative, since the two differ by a constant."""
    logs = (part for part in subterms(term) if part.op == "log" and part.free)
    return substitute(term, {part: log(-part.args[0]) for part in logs if 1 not in case.signs(part.args[0])})


def _continuous(term: Expr, case: Case, x: Expr) -> Expr:
    """Limits need a power with a moving exponent to be written through exp, as its normal form is."""
    return term if is_continuous(term, x) else simplify(term, case)


def telescoped(case: Case, body: Expr, x: Expr) -> Expr | None:
    """F, if the body is written as F(x + 1) - F(x)."""
    if body is ZERO:
        return ZERO
    if body.op == "add" and len(body.args) == 2:
        for first, second in (body.args, body.args[::-1]):
            if simplify(first + substitute(second, {x: x + 1}), case) is ZERO:
                return -second
    return None


def _summed(case: Case, body: Expr, x: Expr) -> Expr | None:
    found = telescoped(case, body, x) or _suggestion(case, _antidifference, body, x)
    return found if not found or case.bounds(x, 1) else _continuous(found, case, x)


def closed_form(case: Case, term: Expr) -> tuple[Step, Expr] | None:
    """The step that evaluates a sum or an integral, and the value that it gives."""
    x = fresh(term.args[1].value, case.variables)
    body, is_sum = substitute(term.args[0], {term.args[1]: x}), term.op == "sum"
    with suppress(Rejected, Empty):
        within = inside(case, term, x)
        if is_sum and (known := known_series(case, term, x) or binomial_theorem(term, x)):
            if isinstance(known, KnownSeries) or term in case.defined:
                return known, known.value
        if any(part.op in ("abs", "min", "max", "relu") for part in subterms(body)):
            body = simplify(body, within)
        if primitive := _summed(within, body, x) if is_sum else antiderivative(within, body, x):
            step = (Telescoping if is_sum else Antiderivative)(term, primitive, x)
            return step, step.value(case)[0]
    return None


def _in_either_order(goal: Subgoal, term: Expr, then: Tactic) -> Proof | None:
    """An antiderivative serves an integral whose limits are in order."""
    body, bound, lower, upper = term.args
    forward, mirror = partial(_evaluated, term=term, then=then), node("integral", body, bound, upper, lower)
    backward: Tactic = partial(_evaluated, term=mirror, then=then)
    change = {node("singular", term): node("singular", mirror), term: -mirror}
    turned = partial(Subgoal.by, step=Reversed(term), keep=MAIN, changes=[change], then=backward)
    otherwise = partial(Subgoal.by, step=Cut(less(upper, lower)), keep=BOTH, then=turned)
    return goal.by(Cut(less(lower, upper)), BOTH, then={-2: otherwise, -1: forward})


def _evaluated(goal: Subgoal, term: Expr, then: Tactic) -> Proof | None:
    if (found := closed_form(goal.case, term)) is None:
        return None
    step, value = found
    return goal.by(step, (-3, *MAIN), [{}, {}, {term: value}], then)


def in_closed_form(goal: Subgoal, term: Expr, then: Tactic = Subgoal.solve) -> Proof | None:
    lower, upper = term.args[2:]
    if term.op == "integral" and not any(map(is_infinite, (lower, upper))) and 1 in goal.case.signs(lower - upper):
        if NO in goal.study.samples.truth(at_most(lower, upper)) or not term.free:
            return _in_either_order(goal, term, then)
    return _evaluated(goal, term, then)


def _is_known(within: Case, term: Expr, x: Expr) -> bool:
    body = substitute(term.args[0], {term.args[1]: x})
    if term.op == "integral":
        return bool(elementary_antiderivative(within, body, x) or gamma_antiderivative(within, body, x))
    is_whole_binomial = any(part.op == "binomial" and part.args[0] is term.args[3] for part in parts(body))
    is_whole_binomial = is_whole_binomial and term.args[2] is ZERO and binomial_theorem(term, x) is not None
    return is_whole_binomial or telescoped(within, body, x) is not None


def known_closed_form(goal: Subgoal) -> Tactic | None:
    """One that is seen without SymPy, which is far quicker than any numerical value of the sum or integral."""
    for term in parts(goal.term):
        if term.op in ("sum", "integral") and term.free:
            x, context = fresh(term.args[1].value, goal.case.variables), goal.case.without(goal.target)
            with suppress(Rejected, Empty):
                within = inside(context, term, x)
                if not within.is_evidently_empty and (
                    _is_known(within, term, x) or (term.op == "sum" and known_series(context, term, x))
                ):
                    return (goal.target.op != "singular" and at_zero(goal, term)) or partial(in_closed_form, term=term)
    return None
