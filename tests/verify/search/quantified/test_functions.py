"""Arbitrary functions and sequences."""

from pathlib import Path

import pytest

from lemmacheck.verify import Claim, InputError, Paper, check

LIPSCHITZ = {"f": ["abs(f(u) - f(v)) <= L*abs(u - v)", "f(0) == 0"]}
CONVEX = {"f": "0 <= w <= 1 implies f(w*u + (1 - w)*v) <= w*f(u) + (1 - w)*f(v)"}
RISING = {"f": "u <= v implies f(u) <= f(v)"}
DECAYING = {"a": "a(n + 1) <= (1 - eta)*a(n) + b"}
TWO_STEPS = {"a": ["a(0) == 0", "a(1) == 1", "k >= 0 implies a(k + 2) <= a(k + 1) + a(k)"]}
NATURAL = ["n in Z", "n >= 0"]


def outcomes(functions, *claims, timeout=20):
    return check(Paper(claims, functions=functions), timeout=timeout, jobs=1).claims


@pytest.mark.parametrize(
    ("functions", "given", "true", "false"),
    [
        (LIPSCHITZ, ["L > 0"], "abs(f(x)) <= L*abs(x)", "abs(f(x)) <= 0.99*L*abs(x)"),
        (LIPSCHITZ, ["L > 0"], "abs(f(f(x)) - f(f(y))) <= L^2*abs(x - y)", "abs(f(f(x)) - f(f(y))) <= L*abs(x - y)"),
        (CONVEX, [], "f((x + y)/2) <= (f(x) + f(y))/2", "f((x + y)/2) >= (f(x) + f(y))/2"),
        (RISING, [], "f(x) <= f(x^2 + 1)", "f(x) <= f(x^2)"),
        ({"f": []}, ["x - 1 == y - 1"], "f(x) == f(y)", "f(x) == f(-y)"),
        ({"k": "k(u, v) == k(v, u)"}, [], "k(x, 1) - k(1, x) == 0", "k(x, 1) == k(x, 2)"),
        (DECAYING, [*NATURAL, "0 < eta < 1", "b >= 0"], "a(n) <= (1 - eta)^n*a(0) + b/eta", "a(n) <= b/eta"),
        (TWO_STEPS, NATURAL, "a(n) <= 2^n", "a(n) <= 2^n/3"),
        ({"a": "0 <= a(k) <= 1"}, NATURAL, "sum(a(k), k, 1, n) <= n", "sum(a(k), k, 0, n) <= n"),
    ],
)
def test_a_true_claim_and_a_nearby_false_one(functions, given, true, false):
    proved, refuted = outcomes(
        functions, Claim("true", show=true, given=given), Claim("false", show=false, given=given)
    )
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    names_an_example = bool(proved.properties) and "sorts" not in proved.certificate
    assert proved.argument[-1].startswith("There are such functions") == names_an_example
    assert any("(u" in name for name in refuted.witness)


def test_induction_needs_its_base_case():
    functions = {"a": "a(k + 1) <= a(k)"}
    (result,) = outcomes(functions, Claim("c", show="a(n) <= 0", given=NATURAL))
    assert result.verdict == "refuted"


def test_the_record_says_which_names_were_read_as_which():
    (result,) = outcomes(DECAYING, Claim("c", show="a(n + 1) <= a(n)/2 + b", given=[*NATURAL, "eta == 1/2", "b > 0"]))
    assert [(known.own, known.parameters) for known in result.properties] == [(["n"], ["b", "eta"])]


@pytest.mark.parametrize(("heading", "verdict"), [("f", "refuted"), ("f(x)", "proved")])
def test_a_given_makes_a_name_a_parameter_unless_the_heading_has_it(heading, verdict):
    (result,) = outcomes({heading: "f(x) >= 0"}, Claim("c", show="f(x + 1) >= 0", given="x > 0"))
    assert result.verdict == verdict


def test_properties_that_clash_are_ill_posed():
    (result,) = outcomes({"f": ["f(u) >= 1", "f(0) == 0"]}, Claim("c", show="f(x) >= 1/2"))
    assert result.verdict == "ill-posed"


def test_nothing_is_proved_of_functions_that_do_not_exist():
    functions = {"a": ["a(k) >= 0", "a(k + 1) <= a(k) - 1"]}
    (result,) = outcomes(functions, Claim("c", show="a(x) >= -1"), timeout=1.5)
    assert result.verdict == "unknown"


@pytest.mark.parametrize("show", ["f(sqrt(x)) == f(sqrt(x))", "1/f(x) == 1/f(x)", "sum(f(k)/k, k, 0, 3)*0 == 0"])
def test_an_undefined_statement_is_ill_posed(show):
    (result,) = outcomes({"f": []}, Claim("c", show=show))
    assert result.verdict == "ill-posed"


@pytest.mark.parametrize(
    ("known", "given", "show"), [("1/f(u) > 0", [], "f(x) > 0"), ("f(u) <= 1/c", ["c >= 0"], "c*f(x) <= 1 and c > 0")]
)
def test_a_function_does_not_have_a_property_by_leaving_it_undefined(known, given, show):
    (result,) = outcomes({"f": known}, Claim("c", show=show, given=given), timeout=1)
    assert result.verdict == "unknown"


def test_a_property_says_nothing_where_its_own_variables_leave_it_undefined():
    shows = "abs(f(1) - f(0)) <= 1", "abs(f(1) - f(0)) < 1"
    results = outcomes({"f": "abs(f(u) - f(v))/abs(u - v) <= 1"}, *(Claim(show, show=show) for show in shows))
    assert [result.verdict for result in results] == ["proved", "refuted"]


def test_a_property_tied_to_another_function_counts():
    functions = {"f": [], "g": ["f(u) == g(u)^2"]}
    assert outcomes(functions, Claim("c", show="f(x) >= 0"))[0].verdict == "proved"


def test_a_cited_lemma_serves_only_with_its_parameters_held():
    lemma = Claim("bounded", show="f(x) <= 2*L", given="L > 0", cite="taken on faith")
    same = Claim("same", show="f(y) + f(z) <= 4*L", given="L > 0", uses=["bounded"])
    other = Claim("other", show="f(y) <= L/2", given="L > 0", uses=["bounded"])
    _, proved, refuted = outcomes({"f": "f(u) <= L"}, lemma, same, other)
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert "the lemma bounded" in proved.trusted


def test_the_first_wrong_link_is_named():
    (result,) = outcomes(LIPSCHITZ, Claim("c", show="f(x) <= L*abs(x) <= L*x", given="L > 0"))
    assert (result.verdict, [link.verdict for link in result.links]) == ("refuted", ["proved", "refuted"])


def test_a_constant_for_all_functions():
    (result,) = outcomes(
        LIPSCHITZ, Claim("c", show="f(x) - f(-x) <= C*L*x", given=["L > 0", "x > 0"], constant={"C": 3})
    )
    assert (result.verdict, result.best.closed_form, result.best.exact) == ("proved", "2", True)


def test_exists_for_all_functions():
    shows = "abs(f(x)) <= C*L*(1 + x^2)", "abs(f(x)) <= C*L"
    results = outcomes(LIPSCHITZ, *(Claim(show, show=show, given="L > 0", exists="C") for show in shows))
    assert [result.verdict for result in results] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("functions", "claim", "complaint"),
    [
        (LIPSCHITZ, {"show": "f(x) <= L*abs(x)"}, "L stands in the claim and in a property of f, but in no given"),
        (LIPSCHITZ, {"show": "f(x, y) >= 0"}, "f takes 2 arguments"),
        (LIPSCHITZ, {"show": "f > 0"}, "defined as a function"),
        (LIPSCHITZ, {"show": "f(x) <= L", "exists": "L"}, "the unknown L stands in a property"),
        ({"f": "L > 0"}, {"show": "f(x) > 0"}, "says nothing of a function"),
        ({"sin": []}, {"show": "sin(x) > 0"}, "there is a function sin already"),
    ],
)
def test_mistakes(functions, claim, complaint):
    with pytest.raises(InputError, match=complaint):
        outcomes(functions, Claim("c", **claim))


def test_a_mistake_in_a_property_has_its_line_and_column(tmp_path: Path):
    path = tmp_path / "claims.toml"
    path.write_text('[functions]\nf = ["f(0) == 0", "f(u) <= h(u)"]\n[claims.c]\nshow = "f(x) > 0"\n')
    with pytest.raises(InputError, match=r"claims.toml:2:28: unknown function h"):
        check(path)
