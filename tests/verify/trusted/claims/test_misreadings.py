"""What could be taken for another formula is read as it was meant, or refused."""

import pytest
import sympy

from lemmacheck.verify import Claim, InputError, Paper, prove
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.terms.tree import subterms
from lemmacheck.verify.trusted.written.lowering import meaning

DEFINE = {"q(t)": "a*t", "u(t)": "t", "u_1(t)": "2*t", "w(k)": "1 + a_k"}
NORMAL, PLANE = "X ~ normal(0, 1)", "v in R^2"
x, n = sympy.symbols("x n")


def task(show, *givens, define=DEFINE):
    return read_paper(Paper([Claim("c", show=show, given=givens)], define=define))[0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("(1 + x)ⁿ > 2ⁿ⁺¹", "(1 + x)^n > 2^(n + 1)"),
        ("e⁻ˣ > x²ⁿ y⁻¹", "e^(-x) > x^(2*n)*y^(-1)"),
        ("pᵢ > xᵢ", "p_i > x_i"),
        ("ℓ > l", "ell > l"),
        ("|x| y + 1 > |z|", "abs(x)*y + 1 > abs(z)"),
        ("|x||y| + 2|z| > 0", "abs(x)*abs(y) + 2*abs(z) > 0"),
        ("Γ(x) > 0", "gamma(x) > 0"),
        ("x^2!=4 and n!=3", "x^2 != 4 and n != 3"),
        (r"$\delta != 0$", "delta != 0"),
        (r"$2^23^2 > x^23$", "36 > x^2*3"),
        (r"$\int_0^1 x\,dx > \int_0^1 d x^{d-1} dx$", "integral(x, x, 0, 1) > integral(d*x^(d - 1), x, 0, 1)"),
        (r"$\frac d{dx} x^2 > 0$", "diff(x^2, x) > 0"),
        (r"$\frac{\mathrm d}{\mathrm dx} x^2 > \frac{{\rm d}}{{\rm d}\,x} x$", "diff(x^2, x) > diff(x, x)"),
        (r"$\frac{\mathop{}\!\mathrm{d}}{\mathop{}\!\mathrm{d}t} t^2 > 0$", "diff(t^2, t) > 0"),
        (r"$\frac{d}{d(d+1)} > {d+1 \over dn}$", "d/(d*(d + 1)) > (d + 1)/(d*n)"),
        (r"$u_1(x+1) > u_2$", "2*(x + 1) > 2"),
        (r"$a \quad - \quad b > c\,\,d$", "a - b > c*d"),
        (r"$2\mathrm{OPT} > \mathit{cost}\,x$", "2*OPT > cost*x"),
        (r"$1/\sum_{k=1}^n kx > .5$", "1/sum(k*x, k, 1, n) > 0.5"),
    ],
)
def test_reading(typed, meant):
    assert meaning(task(typed).show) is meaning(task(meant).show)


def test_subscripts_with_several_numbers_stay_apart():
    assert len(task("w_1_11 + w_11_1 > w_111").variables) == 3


@pytest.mark.parametrize("given", ["x < y, y < z", "x > a, y < b", "0 < x < a, 0 < y < b", "x <= 1, y <= 1"])
def test_a_list_with_one_reading(given):
    assert meaning(task("x > 0", given).givens[0]) is meaning(task(given.replace(",", " and")).show)


@pytest.mark.parametrize(
    ("show", "givens", "phrase"),
    [
        *((f"E[{term}] > 0", [NORMAL], "two ways") for term in ("tX^2", "tX²", "1/tX", "e^-tX", "√tX", "tX!")),
        *(("x > 0", [given], "two ways") for given in ("a <= x, y <= b", "0 < |x|, |y| < 1", "x = 0, x = 1 or x = 2")),
        ("a > 0, b > 0 implies a*b > 0", [], "two ways"),
        ("x^2 <= 1, 0 <= x <= 1", [], "make the second a `given`"),
        ("|2|x| - 1| >= 0", [], "bars"),
        ("|2|x + 1| - 1| >= 0", [], "bars"),
        ("|v [1]| >= 0", [PLANE], "two ways"),
        ("γ(1 - γ) <= 1/4", [], "two ways"),
        *((text, [], "between dollars") for text in (r"a \cdot b > 0", r"0 < x \le y")),
        ("3!=7", [], "two ways"),
        ("(n + 1)!=(n + 1)*n!", [], "two ways"),
        ("sum(x_i, i, 1, n)^2 >= n*sum(x_i^2, i, 1, n)", [], "x_i has the index i"),
        ("w(1) == w(2)", [], "a_k has the index k"),
        *((f"${text} > 1$", [], "two ways") for text in ("2^16", "x^12", r"\sqrt10", r"\frac110", "q_10", "oo")),
        (r"$x!=0$", [], "two ways"),
        (r"$sigmoid(x+d) > d$", [], "two ways"),
        ("x²ᵉ⁻¹ > 0", [], "power is not read"),
        ("sin(Pi) == 0", [], "did you mean pi"),
        ("x < Infinity", [], "did you mean oo"),
        ("phi == varphi", [], "one name"),
        ("𝐱 == x", [], "one name"),
        (r"$\varphi > 0$", [r"$\phi > 0$"], "one name"),
        ("norm(v, 0) <= 2", [PLANE], "order of a norm"),
        *((rf"$\|v\|_{kind} \ge 0$", [PLANE], "norm is not read") for kind in ("F", "{op}", r"{\ell_2}", "{L^2}")),
        *((rf"$\mathbb{{E}}{term}^2 = 2$", [NORMAL], "two ways") for term in ("(X-1)", "[X-1]", "(2X)")),
        (r"$2ⁿ > 0$", [], "unexpected"),
        (r"$x^0.5 > 0$", [], "two ways"),
        (r"${d \over dx} x^2 = 2x$", [], "two ways"),
        (r"$\frac{\mathrm dy}{\mathrm dx} = 1$", [], "two ways"),
        (r"$x\,\mathrm{d}x > 0$", [], "d is not read"),
        (r"$\int_0^1 2 d x + 1\,dx > 0$", [], "two ways"),
        (r"$\Delta t^2 \le \Delta t$", [], "increment"),
        (r"$2{1\over2} > 2$", [], "two ways"),
        (r"${\sin x}^2 \le 1$", [], "two ways"),
        *((f"${text}$", [], "two ways") for text in ("nlogn > 0", "sinx < 1", "x < 1 for x > 0", "2pir > 0")),
        (r"$a\ \mathrm{mod}\ b < b$", [], "mod is not read"),
        (r"$\operatorname{E}(x+1) > 0$", [], "unknown function"),
        *((rf"$\sin x \le x {gap} x \ge 0$", [], "wide space") for gap in (r"\ \ ", r"\;\;", "~~~")),
        (r"$x^2 \le 1 \quad -1 \le x \le 1$", [], "two ways"),
        (r"$1/\sum_{k=1}^n k \cdot x > 0$", [], "two ways"),
        (r"$\log \sum_{k=1}^n k / n > 0$", [], "two ways"),
        (r"$q'(a) = a$", [], "constant in the definition"),
        (r"$q_0 > 0$", ["q_0 > 0"], "a variable elsewhere"),
        (sympy.Symbol("p", prime=True) ** 2 >= x, [], "prime=True"),
        (sympy.Symbol("r", rational=True) ** 2 >= x, [], "rational=True"),
        (sympy.Eq(sympy.Symbol("A", commutative=False), x), [], "commutative=False"),
        (sympy.Dummy("x") <= sympy.Dummy("x"), [], "two symbols"),
        (x ** (1 / 3) <= x, [], "has been rounded"),
        (0.1 * x + 0.2 * x <= 0.3, [], "has been rounded"),
        (sympy.Function("pi")(x) >= x, [], "no counterpart"),
        (sympy.Derivative(x**2, (x, n)) > 0, [], "not a numeral"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_refusal(show, givens, phrase):
    with pytest.raises(InputError, match=phrase):
        task(show, *givens)


def test_a_definition_does_not_take_a_function_for_a_factor():
    with pytest.raises(InputError, match="define the function Phi"):
        task("g(x) > 0", define={"g(x)": r"$\Phi(-x)$"})


def test_a_raised_letter_may_be_defined():
    assert meaning(task("h == 8", define={"h": "2ⁿ", "n": "3"}).show) is meaning(task("0 == 0").show)


@pytest.mark.parametrize(
    ("declared", "givens"),
    [
        ({"zero": True}, ("z == 0",)),
        ({"odd": True, "positive": True}, ("(z + 1)/2 in Z", "z > 0")),
        ({"noninteger": True}, ("not z in Z",)),
        ({"real": True}, ()),
    ],
)
def test_what_a_symbol_is_declared_to_be(declared, givens):
    assert task(sympy.Symbol("z", **declared) < x).given_texts == givens


def test_a_small_float_keeps_its_value():
    assert prove(sympy.Float("1e-400") * x >= 0).verdict == "refuted"


def test_an_oscillating_mean_must_converge_absolutely():
    def sizes(show):
        return sum(part.op == "abs" for part in subterms(meaning(task(show, "U ~ uniform(0, 1)").show)))

    assert (sizes("E[sin(1/U)/U] > 0"), sizes("E[sin(1/U)] > 0"), sizes("E[log(U)] < 0")) == (1, 0, 0)
