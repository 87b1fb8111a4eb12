"""Pairs of claims: one that is true, and a twin that differs in one small way and is not."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

from mpmath import mp
from oracle import Unclear, Undefined

from lemmacheck.verify.trusted.claims.model import Claim

from . import combinations, compositions, regions, shapes, sorted_families
from .networks import planted
from .regions import positive, rational
from .spans import BITS, Span, end, put

# The one or two verdicts, other than unknown, that each kind of claim may get.
RIGHT = {
    "true": {"proved"},
    "false": {"refuted"},
    "undefined": {"ill-posed"},
    "empty": {"ill-posed"},
    "untrue": {"refuted", "ill-posed"},
}


class Known(NamedTuple):
    truth: str
    claim: Claim
    functions: dict | None = None
    lemma: Claim | None = None  # true, and at the provers' disposal
    best: object = None  # the best value of the claim's constant
    define: dict | None = None
    networks: dict | None = None


def known(truth, show, givens=(), functions=None, **keys):
    return Known(truth, Claim("claim", show=show, given=list(givens), **keys), functions)


def _digits(rng):
    return rng.choice([1, 2, 3, 4, 6, 9, 12, 16, 18, 25])


def _small(rng):
    return Fraction(1, 10 ** _digits(rng))


def _finite_side(rng, span):
    sides = [side for side in (1, -1) if span.end(side).is_finite]
    if not sides:
        raise Unclear
    return rng.choice(sides)


def _limits(rng, span, side):
    """A relation and a bound that the term keeps, and one that it breaks."""
    edge, within, digits, kind = span.end(side), "<" if side > 0 else ">", _digits(rng), rng.random()
    past = edge.moved(-side, digits).text
    if kind < 0.2 and edge.reached:
        return (within + "=", edge.text), (within, edge.text)
    if kind < 0.45:
        relation = within + ("=" if edge.reached else rng.choice(["", "="]))
        return (relation, edge.text), (relation, past)
    relation = within + rng.choice(["", "="])
    return (relation, edge.moved(side, digits).text), (relation, past)


def _bounds(rng, span):
    opposite = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    form = rng.choice(["{t} {r} {b}"] * 6 + ["{t} - ({b}) {r} 0", "not {t} {o} {b}"])
    return [form.format(t=span.term, r=r, o=opposite[r], b=b) for r, b in _limits(rng, span, _finite_side(rng, span))]


def bound_moved(rng, span):
    true, false = _bounds(rng, span)
    return known("true", true, span.givens), known("false", false, span.givens)


def _plain(rng):
    return regions.term(rng, "x", shapes.SINGLE, rng.choice([0, 0, 0, 1]))


def _on(table, layers=(0,), source=regions.variable):
    return lambda rng: bound_moved(rng, regions.term(rng, "x", table, rng.choice(layers), source))


def repeated(rng):
    if rng.random() < 0.8:
        return _on(shapes.REPEATED + shapes.IDENTITIES)(rng)
    shape = rng.choice([shape for shape in shapes.REPEATED if shape.takes == "term"])
    return bound_moved(rng, regions.fitted(rng, _plain(rng), shape))


def several_variables(rng):
    span = regions.joined(rng, _plain(rng), regions.term(rng, "y", rng.choice([shapes.SINGLE] * 4 + [shapes.REPEATED])))
    if rng.random() < 0.25:
        span = regions.joined(rng, span, regions.term(rng, "z", shapes.SINGLE))
    return bound_moved(rng, regions.moderate(span))


def equation_given(rng):
    return bound_moved(rng, regions.fitted(rng, regions.named(_plain(rng), "y"), rng.choice(shapes.SINGLE)))


def pole_planted(rng):
    """The planted term changes no value, so the twin is true wherever it is defined."""
    base = regions.variable(rng, "x", shape := rng.choice(shapes.SINGLE))
    span, side = regions.moderate(shape.of(base)), _finite_side(rng, base)
    edge, kind = base.end(side), rng.random()
    distance = "c - x" if side > 0 else "x - c"
    if kind < 0.35:
        planted, places = rng.choice(shapes.EDGES), (edge, edge.moved(-side, max(2, _digits(rng))))
        if places[1].compare(base.end(-side)) * side <= 0:
            raise Unclear
    elif kind < 0.6 and base.solid:
        planted, distance = rng.choice(shapes.POLES), rng.choice(["abs(x - c)", "(x - c)^2"])
        inside = rng.choice([edge.moved(-side, _digits(rng)), end(f"{edge.text} - ({side})*sqrt(2)/100")])
        if inside.compare(base.end(-side)) * side <= 0:
            raise Unclear
        places = edge.moved(side, _digits(rng)) if edge.reached else edge, inside
    elif edge.reached:
        planted, places = rng.choice(shapes.POLES), (edge.moved(side, _digits(rng)), edge)
    else:
        raise Unclear
    hidden = rng.choice(["t + 0*g", "t + g - g", "t*g^0", "t + 0*g", "max(t, min(t, g))", "t + sin(0*g)"])
    (relation, bound), _ = _limits(rng, span, _finite_side(rng, span))
    terms = (put(hidden, t=span.term, g=put(planted, u=put(distance, c=at.text))) for at in places)
    return [
        known(truth, f"{term} {relation} {bound}", span.givens)
        for truth, term in zip(("true", "undefined"), terms, strict=True)
    ]


def _loosened(rng, lo, hi, side):
    """A variable between the ends, and the same with one end's given dropped or weakened."""
    edge, other = (lo, hi)[::side][::-1]
    wider = rng.choice([end("oo" if side > 0 else "-oo"), edge.moved(side, _digits(rng)), edge._replace(reached=True)])
    if wider == edge:
        raise Unclear
    kept, style = regions.one_side(rng, "x", other, -side), rng.random()
    return [
        Span("x", *(other, at)[::side], kept + regions.one_side(Random(style), "x", at, side)) for at in (edge, wider)
    ]


def hypothesis_dropped(rng):
    shape = rng.choice(rng.choice([shapes.SINGLE, shapes.SINGLE, shapes.REPEATED]))
    lo, hi = regions.ends_within(rng, shape)
    bases = _loosened(rng, lo, hi, _finite_side(rng, Span("x", lo, hi, ())))
    narrow, wide = (shape.of(base) for base in bases)
    side = _finite_side(rng, regions.moderate(narrow))
    (relation, bound), _ = _limits(rng, narrow, side)
    excess = side * wide.end(side).compare(end(bound))
    if shape.takes != "term" or excess < 0 or (excess == 0 and ("=" in relation or not wide.end(side).reached)):
        raise Unclear
    show = f"{narrow.term} {relation} {bound}"
    return known("true", show, narrow.givens), known("false", show, wide.givens)


def lemma_misapplied(rng):
    true, twin = rng.choice([hypothesis_dropped, repeated, identity])(rng)
    lemma = replace(true.claim, id="lemma")
    return true._replace(lemma=lemma), twin._replace(lemma=lemma)


def identity(rng):
    shape = rng.choice(shapes.IDENTITIES)
    first, *_, last = shape.places
    side = _finite_side(rng, Span("x", first, last, ()))
    narrow, wide = _loosened(rng, first, last, side)
    show = put(f"{shape.written} == {shape.plain}", u="x")
    return known("true", show, narrow.givens), known("untrue", show, wide.givens)


def closed_form(rng):
    shape = rng.choice([shape for shape in shapes.ALL if shape.plain and "u == 0" not in shape.written])
    base = rng.choice([regions.variable, regions.point])(rng, "x", shape)
    span, show = shape.of(base), put(f"{shape.written} == {shape.plain}", u=base.term)
    return known("true", show, span.givens), known("false", f"{show} + {_small(rng)}", span.givens)


def integer_dropped(rng):
    """Each is true of the integers from 0 on, and not of all numbers between."""
    c = rng.randint(1, 6)
    show = rng.choice(
        [
            f"(n - {c})*(n - {c + 1}) >= 0",
            f"abs({c + 1}*n - 1) >= 1",
            f"n <= {c} or n >= {c + 1}",
            f"floor(n + {c}) == n + {c}",
            "ceil(n/2) + floor(n/2) == n",
            f"sin({c}*pi*n) == 0",
            f"cos(2*pi*n) > {c}/7",
            f"(-1)^n <= {c}",
            f"sum(1, k, 1, n) <= n + {c - 1}",
            f"factorial(n) >= 1 - 1/{10 * c}",
            f"1/(2*n - {2 * c + 1}) <= 1",
            f"n*(n + {2 * c - 1})/2 in Z",
        ]
    )
    givens = [rng.choice(["n >= 0", f"0 <= n <= {c + rng.randint(2, 30)}"])]
    return known("true", show, ["n in Z", *givens]), known("untrue", show, givens)


def givens_clash(rng):
    """One more given leaves a sliver of the region, or none of it."""
    span = regions.term(rng, "x", rng.choice([shapes.SINGLE] * 3 + [shapes.REPEATED]))
    limits = _limits(rng, span, _finite_side(rng, span))
    empty, sliver = ((*span.givens, f"not {span.term} {relation} {bound}") for relation, bound in limits)
    return known("true", "x^2 + 1 > 0", sliver), known("empty", "x^2 + 1 > 0", empty)


def chain(rng):
    span = _plain(rng)
    if not (span.lo.is_finite and span.hi.is_finite):
        raise Unclear
    lower, upper, broken = _limits(rng, span, -1), _limits(rng, span, 1), rng.randrange(2)
    tail = rng.choice(["", f" < {span.hi.moved(1, 0).text} + 1"])

    def show(wrong):
        (below, lo), (above, hi) = lower[wrong and not broken], upper[wrong and broken]
        return f"{lo} {below.replace('>', '<')} {span.term} {above} {hi}{tail}"

    return known("true", show(False), span.givens), known("false", show(True), span.givens)


def connectives(rng):
    a, b = _plain(rng), regions.term(rng, "y", shapes.SINGLE)
    (true, false), (other_true, other_false) = _bounds(rng, a), _bounds(rng, b)
    form, truth = rng.choice(
        [
            ("({0}) or ({2})", "false"),
            ("({1}) and ({0})", "false"),
            ("({1}) implies ({0})", "false"),
            ("not (not ({0}) or not ({1}))", "false"),
            ("({0}) or log(-1 - y^2) > 0", "undefined"),
        ]
    )
    shows = (form.format(side, other_true, other_false) for side in (true, false))
    return [known(*pair, a.givens + b.givens) for pair in zip(("true", truth), shows, strict=True)]


def constant(rng):
    span = regions.term(rng, "x", rng.choice([shapes.SINGLE, shapes.REPEATED]))
    side = _finite_side(rng, span)
    return [
        known(truth, f"{span.term} {relation} C", span.givens, constant={"C": bound})._replace(
            best=span.end(side).value
        )
        for truth, (relation, bound) in zip(("true", "false"), _limits(rng, span, side), strict=True)
    ]


def exists_bound(rng):
    """Some C lies beyond the term, and within a requirement."""
    span = regions.term(rng, "x", rng.choice([shapes.SINGLE, shapes.REPEATED]))
    side = _finite_side(rng, span)
    within, edge = "<=" if side > 0 else ">=", span.end(side)
    true = known("true", f"{span.term} {within} C", span.givens, exists="C")
    if not span.end(-side).is_finite:
        return true, known("false", f"C {within} {span.term}", span.givens, exists="C")
    return [
        known(truth, true.claim.show, [*span.givens, f"C {within} {at.text}"], exists="C")
        for truth, at in (("true", edge.moved(side, 0)), ("false", edge.moved(-side, _digits(rng))))
    ]


def exists_growth(rng):
    """f = O(g) for f and g that have the same order of growth, and not once f gains a factor that is unbounded."""
    order = rng.choice(["n", "n^2", "sqrt(n)", "n*log(n)", "log(n)", "2^n", "1/n", "exp(-n)", "n^(3/2)", "1"])
    bounded = rng.choice(["a", "(a + b/n)", "(a*n + b)/(n + 1)", "(a + 1 + sin(n))", "atan(n)", "(1 + 1/n)^n"])
    unbounded = rng.choice(["n", "log(n)", "log(log(n + 9))", "n^(1/1000)", "sqrt(log(n))", "(1 + n/10^30)"])
    f, givens = put(f"{bounded}*{order}", a=positive(rng), b=positive(rng)), ["n >= 2", *["n in Z"] * rng.randrange(2)]
    form, extra, unknowns = rng.choice(
        [
            ("{f} <= C*{g}", [], ["C"]),
            ("{f} <= C*{g}", ["n >= n0"], ["C", "n0"]),
            ("c*{f} <= {g}", ["c > 0"], ["c"]),
            ("d*{f} <= C*{g}", ["d >= 1"], ["C(d)"]),
            ("{f}/n <= {g}", ["n >= n0"], ["n0"]),
        ]
    )
    true = known("true", form.format(f=f"({f})", g=f"({order})"), givens + extra, exists=unknowns)
    if unknowns == ["C(d)"] and rng.random() < 0.5:
        return true, known("false", true.claim.show, givens + extra, exists=["C"])
    worse = f"({f}*{unbounded}{'*n' * (unknowns == ['n0'])})"
    return true, known("false", form.format(f=worse, g=f"({order})"), givens + extra, exists=unknowns)


# Properties, givens, and a claim that follows with s = 0 and fails, for a function that has them, with any s > 0.
_ARBITRARY = [
    ({"f": ["abs(f(u) - f(v)) <= a*abs(u - v)", "f(0) == p"]}, ["abs(x) <= b"], "f(x) <= p + a*b - s"),
    ({"f": ["abs(f(u) - f(v)) <= L*abs(u - v)"]}, ["0 < L <= a"], "abs(f(x + b) - f(x)) <= a*b - s"),
    ({"f": ["abs(f(u) - f(v)) <= a*abs(u - v)"]}, [], "abs(f(f(x)) - f(f(y))) <= (a^2 - s)*abs(x - y)"),
    ({"f": ["u <= v implies f(u) <= f(v)"]}, ["x <= y + s"], "f(x) <= f(y)"),
    ({"f": ["f((u + v)/2) <= (f(u) + f(v))/2", "f(0) == p", "f(2) == q"]}, [], "f(1) <= (p + q)/2 - s"),
    ({"f": ["f(u + v) == f(u) + f(v)", "f(1) == a"]}, [], "f(3) <= 3*a - s"),
    ({"f": ["f(u) <= a"], "g": ["g(u) >= f(u) - b", "g(u) <= f(u) + b"]}, [], "g(x) <= a + b - s"),
    ({"f": ["u >= a implies f(u) == 0"]}, ["x >= a - s"], "f(x) == 0"),
    ({"f": ["f(u)/u >= a"]}, ["x > 0 or (x == 0 and s > 0)"], "f(x) >= a*x"),
    ({"f": ["sqrt(u - p)*f(u) >= 0"]}, ["x > p - s"], "f(x) >= 0"),
    ({"f": []}, ["x == y + s"], "f(x) == f(y)"),
    ({"h": ["h(u, v) == h(v, u)"]}, [], "h(x, y) <= h(y, x + s)"),
    ({"r": ["r(k + 1) <= r(k) + a"]}, ["n in Z", "n >= 0"], "r(n) <= r(0) + (a - s)*n"),
    ({"r": ["r(k + 1) <= r(k)/2 + a"]}, ["n in Z", "n >= 0"], "r(n) <= r(0)/2^n + 2*a - s"),
    ({"r": ["k >= 0 implies r(k + 1) >= r(k)"]}, ["n in Z", "n >= -ceil(s)"], "r(n + 1) >= r(n)"),
    ({"r": ["r(k + 1) >= r(k)"]}, ["n >= 0", "n in Z or (n == 1/2 and s > 0)"], "r(n) >= r(0)"),
    ({"r": ["r(k + 2) == r(k)", "r(0) == a", "r(1) == a + s"]}, ["n in Z", "n >= 0"], "r(n) <= a"),
    ({"r": ["r(k) <= a"]}, ["n in Z", "n >= 0"], "sum(r(j), j, 1, n) <= (a - s)*n"),
    ({"r": ["0 <= r(k) <= 1 + s"]}, ["n in Z", "n >= 1"], "0 <= product(r(j), j, 1, n) <= 1"),
]


def arbitrary_function(rng):
    functions, givens, show = rng.choice(_ARBITRARY)
    values = {"a": positive(rng), "b": positive(rng), "p": rational(rng), "q": rational(rng)}

    def stated(truth, s):
        def written(texts):
            return [put(text, s=s, **values) for text in texts]

        return known(truth, *written([show]), written(givens), {f: written(texts) for f, texts in functions.items()})

    return stated("true", 0), stated("false", _small(rng))


def _combined(rows):
    def pair(rng):
        row, values = rng.choice(rows), {"a": positive(rng), "b": positive(rng), "p": rational(rng)}

        def stated(truth, s):
            def written(texts):
                return [put(text, s=s, **values) for text in texts]

            functions = {name: written(texts) for name, texts in (row.functions or {}).items()}
            found = known(truth, *written([row.show]), written(row.given), functions, exists=list(row.exists))
            if row.lemma:
                show, *givens = written(row.lemma)
                found = found._replace(lemma=Claim("lemma", show=show, given=givens))
            if row.best:
                # The best value is the greatest if C bounds a hypothesis, and the least if it bounds the claim.
                best, printed = written([row.best, f"{row.best} {'-' if 'C' in row.show else '+'} s"])
                found = found._replace(claim=replace(found.claim, constant={"C": printed}), best=end(best).value)
            return found

        return stated("true", 0), stated(row.twin, _small(rng))

    return pair


def shadowed_names(rng):
    span, (disguise, givens, define) = _plain(rng), rng.choice(combinations.DISGUISES)
    pair = bound_moved(rng, span._replace(term=f"({put(disguise, t=span.term)})", givens=(*span.givens, *givens)))
    return [each._replace(define=define) for each in pair]


def _with_sorts(*makers):
    def pair(rng):
        true, twin = rng.choice(makers)(rng)
        return known("true", true[0], true[1:]), known("untrue", twin[0], twin[1:])

    return pair


def network(rng):
    model, given, false, true = planted(rng.getrandbits(32))
    return [known(*each, given)._replace(networks={"g": model}) for each in (("true", true), ("false", false))]


# Each with its weight, which favours the quick ones.
FAMILIES = {
    "one function": (_on(shapes.SINGLE), 140),
    "compositions": (_on(shapes.SINGLE, (1, 1, 2, 3)), 120),
    "no variables": (_on(shapes.SINGLE + shapes.REPEATED + shapes.IDENTITIES, (0, 1, 2), regions.point), 130),
    "repeated variable": (repeated, 70),
    "several variables": (several_variables, 40),
    "coupled variables": (lambda rng: bound_moved(rng, regions.coupled(rng)), 30),
    "equation given": (equation_given, 30),
    "pole planted": (pole_planted, 70),
    "hypothesis dropped": (hypothesis_dropped, 60),
    "integer dropped": (integer_dropped, 10),
    "identity": (identity, 20),
    "closed form": (closed_form, 20),
    "givens clash": (givens_clash, 30),
    "chain": (chain, 30),
    "connectives": (connectives, 20),
    "lemma misapplied": (lemma_misapplied, 15),
    "derivative": (_on(shapes.DERIVATIVES), 20),
    "integral": (_on(shapes.INTEGRALS), 10),
    "sum and product": (_on(shapes.SERIES), 10),
    "binder at a point": (_on(shapes.INTEGRALS + shapes.SERIES + shapes.DERIVATIVES, source=regions.point), 30),
    "vector": (lambda rng: bound_moved(rng, regions.vectors(rng)), 10),
    "expectation": (_on(shapes.EXPECTATIONS), 20),
    "constant": (constant, 10),
    "exists a bound": (exists_bound, 10),
    "exists an order": (exists_growth, 10),
    "arbitrary function": (arbitrary_function, 15),
    "exists and functions": (_combined(combinations.UNKNOWNS_AND_FUNCTIONS), 10),
    "lemmas and diff": (_combined(combinations.LEMMAS_AND_DERIVATIVES), 10),
    "binders and means": (_combined(combinations.BINDERS_AND_MEANS), 15),
    "shadowed names": (shadowed_names, 25),
    "sums and analysis": (_with_sorts(*sorted_families.SUMS), 8),
    "chance": (_with_sorts(*sorted_families.CHANCE), 8),
    "vectors, convexity": (_with_sorts(*sorted_families.CONVEX), 8),
    "matrices": (_with_sorts(*sorted_families.MATRICES), 6),
    "composed bound": (_with_sorts(compositions.composed_bound), 25),
    "composed moment": (_with_sorts(compositions.composed_moment), 10),
    "network": (network, 5),
}


def twins(seed, family=None):
    """The family's name, a true claim, and its twin."""
    rng = Random(seed)
    (drawn,) = rng.choices(list(FAMILIES), [weight for _, weight in FAMILIES.values()])
    while True:
        with mp.workprec(BITS), suppress(Unclear, Undefined):
            return family or drawn, *FAMILIES[family or drawn][0](rng)
