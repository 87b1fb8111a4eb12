"""Seeded properties of the written tree: binders open and close, nothing is captured, and what prints reads back."""

import pickle
from contextlib import suppress
from random import Random

import pytest
from random_formulas import random_text

from lemmacheck.reports import latex
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.verify.trusted.syntax.declarations import scope_of
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.written.binding import Captured, at, bind, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.printing import to_latex, to_text
from lemmacheck.verify.trusted.written.tree import Symbol, variable

DECLARATIONS = ["x, y in R^d", "A in R^(d x d)", "a: Z -> R", "z: Z -> R^d", "g: R -> R", "f: R^d -> R", "random(X, Y)"]
SCOPE = scope_of(DECLARATIONS)
# For each sort its leaves and its compounds, in which <r> is a number, <v> a vector, <m> a matrix and <c> a condition.
# Bound names are free elsewhere, so that they shadow.
SCALAR = {
    "r": (
        "t; i; n; 2; 10; pi",
        "exp(<r> + <r>); abs(<r>*sin(<r>)); sum(<r>, i, 1, <r>); integral(<r>, t, 0, <r>); diff(<r>, t); "
        "diff(<r>, i = <r>); piecewise(<r>, <c>, <r>); max(<r>, <r>); sqrt(sin(<r>)^2)",
    ),
    "c": ("t > 0; n in Z", "<r> <= <r>; <r> == <r>; (not <c>); (<c> or <c>); (<c> implies <c>); <r> in (0, <r>]"),
}
SORTED = {
    "r": (
        SCALAR["r"][0] + "; X",
        SCALAR["r"][1] + "; a(<r>); g(<r>); g''(<r>); f(<v>); dot(<v>, <v>); norm(<v>); norm(<v>, oo); <v>[i]; "
        "<m>[i, n]; trace(<m>); opnorm(<m>); indicator(<c>); E[X*sin(<r>)]; P[Y > <r>]; E[<r> + Y given X, Y]; "
        "max(<r> for i in 1..<r>); min(<r> for i in 0..n if <c>); sum(<r> for i in 1..n if <c>); limit(<r>, t, oo); "
        "limit(<r>, n in Z, oo); sup(<r> for t in (0, oo)); inf(<r> for x in R^d if <c>); sup(<r> for i in Z)",
    ),
    "v": ("x; y", "z(<r>); (<v> - <v>); (<m>*<v>); grad(f, <v>); sum(<v>, i, 1, n); grad((<r> for x in R^d), <v>)"),
    "m": ("A; identity(d)", "transpose(<m>); inverse(<m> + <m>); outer(<v>, <v>); product(<m>, i, 1, n)"),
    "c": (
        SCALAR["c"][0] + "; convex(f); differentiable(g, 2); independent(X, Y)",
        SCALAR["c"][1] + "; <v> != 0; psd(<m>); smooth(f, <r>); (<c> for i in 1..n); (<c> for x, y in R^d); "
        "(<c> for t in [0, 1) for i in 0..oo if <c>)",
    ),
}


def samples(shapes, count):
    rng = Random(0)
    while count:
        # A vector's size, or a component that does not exist, may come out wrong.
        with suppress(FormulaError):
            yield parse_condition(random_text(rng, shapes, "c", 4), SCOPE)
            count -= 1


@pytest.fixture(scope="module")
def conditions():
    return list(samples(SORTED, 400))


def test_what_is_printed_reads_back(conditions):
    for written in conditions:
        assert plain(parse_condition(to_text(written), SCOPE)) is plain(written), to_text(written)
        assert to_text(parse_condition(to_text(written), SCOPE)) == to_text(written)


def test_a_plain_term_reads_back_though_its_variables_have_no_names(conditions):
    for term in map(plain, conditions):
        assert plain(parse_condition(to_text(term), SCOPE)) is term, to_text(term)


def test_all_of_it_is_typeset(conditions):
    for written in conditions[:60]:
        pieces = latex.pieces(to_latex(written))
        assert pieces, to_latex(written)
        assert all(map(to_mathml, pieces))


def test_a_binder_opens_to_what_it_closed(conditions):
    for term in conditions:
        for symbol in (Symbol("t"), Symbol("i"), SCOPE["x"]):
            function = bind(symbol, term)
            assert symbol not in function.free
            assert at(function, variable(symbol)) is term


def test_nothing_is_captured(conditions):
    i, t = Symbol("i"), Symbol("t")
    holding = [term for term in conditions if Symbol("n") in term.free]
    assert len(holding) > 100
    for term in holding:
        moved = substitute(term, {Symbol("n"): parse_term("exp(i + t)")})
        assert moved is at(bind(Symbol("n"), term), parse_term("exp(i + t)"))
        assert {i, t} <= moved.free
        assert plain(parse_condition(to_text(moved), SCOPE)) is plain(moved), to_text(moved)


def test_a_mean_does_not_capture_a_random_value():
    with pytest.raises(Captured):
        substitute(parse_term("E[t*Y]", SCOPE), {Symbol("t"): parse_term("X", SCOPE)})


def test_a_term_is_itself_in_another_process(conditions):
    assert all(pickle.loads(pickle.dumps(term)) is term for term in conditions)


def test_lowering_undoes_lifting_and_keeps_the_free_variables():
    for written in samples(SCALAR, 300):
        lowered = meaning(written)
        assert meaning(lifted(lowered)) is lowered
        assert {x.value for x in lowered.free} <= {symbol.name for symbol in written.free}


@pytest.mark.parametrize("text", ["norm(x)", "a(1)", "X", "E[X]", "trace(A)", "limit(1/t, t, oo)", "g'(0)"])
def test_the_rest_has_no_kernel_form(text):
    with pytest.raises(NotScalar):
        meaning(parse_term(text, SCOPE))


def test_damaged_text_is_read_or_refused_at_a_place():
    rng, read = Random(1), 0
    pieces = [
        *"()[],:|~^'",
        " for ",
        " if ",
        " in ",
        " given ",
        "..",
        "->",
        "R",
        "Z",
        "x",
        "A",
        "f",
        "X",
        "oo",
        "0",
        "",
    ]
    for _ in range(2500):
        text = rng.choice([random_text(rng, SORTED, "c", 3), rng.choice(DECLARATIONS), "X ~ poisson(t)"])
        cut = rng.randrange(len(text))
        text = text[:cut] + rng.choice(pieces) + text[cut + rng.randrange(3) :]
        try:
            to_latex(plain(parse_condition(text, scope_of([text], SCOPE))))
            read += 1
        except FormulaError as error:
            position = error.position
        else:
            position = 0
        assert 0 <= position <= len(text)
    assert read > 50
