from xml.etree.ElementTree import fromstring

import pytest

from lemmacheck.reports.latex import pieces
from lemmacheck.reports.mathml import to_mathml
from lemmacheck.reports.typst_math import to_typst

LONG_SUM = " + ".join(rf"\frac{{x - {k}}}{{2}}" for k in range(30))


def test_all_the_notation_converts_for_both_reports(notation):
    for formula in notation:
        assert pieces(formula)
        for piece in pieces(formula):
            assert "\\" not in "".join(fromstring(to_mathml(piece)).itertext())
            assert to_typst(piece)


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{javascript:alert(1)}{x}",
        r"\text{<script>}",
        r"\text{&#x3C;}",
        r'\text{" #panic() "}',
        r"\std.read(x)",
        r"#read(x)",
        r"\newcommand{\a}{\a\a}\a",
        r"x % + 1",
        r"a & b",
        r"\frac{1}{2",
        r"\left( x }",
        "{" * 500 + "x" + "}" * 500,
        "x + " * 100_000 + "1",
    ],
    ids=lambda latex: latex[:24],
)
def test_foreign_broken_or_huge_latex_is_not_typeset(latex):
    assert pieces(latex) == []


def test_a_long_formula_breaks_before_binary_operators_and_loses_nothing():
    formula = LONG_SUM + r" \le -1"
    found = pieces(formula)
    assert len(found) == 31
    assert found[-1] == r"{}\le -1"
    assert "".join(piece.removeprefix("{}") for piece in found) == formula


def test_a_long_bracket_is_opened_up():
    found = pieces(rf"\left({LONG_SUM}\right)^{{2}}")
    assert len(found) == 30
    assert found[0].startswith("(")
    assert found[-1].endswith(") ^{2}")


def test_mathml_follows_tex_conventions():
    math = fromstring(to_mathml(r"\Gamma \operatorname{my_f}\left(x\right) < -\infty"))
    assert math.find(".//mi[.='Γ']").get("mathvariant") == "normal"
    assert math.findtext(".//mtext") == "my_f"
    assert math.find(".//mo[.='−']").get("form") == "prefix"
    assert "".join(math.itertext()) == "Γmy_f(x)<−∞"


def test_a_power_that_typst_would_misread_is_refused():
    assert to_typst("{x^{2}}^{3}") is None
    assert to_typst("x^{2^{3}}") == "x^(2^3)"
