"""Deductions and examples share no reasoning, so each is a check on the other, on random claims with sorts."""

from contextlib import suppress

from deductions import Stated, counterexample, is_deduced
from random_formulas import random_text
from trials import on_seeds

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.theories.definedness import total
from lemmacheck.verify.trusted.written.operations import compare, make

DECLARED = (
    *("x, y in R^d", "A, S in R^(d x d)", "symmetric(S)", "a: Z -> R", "z: Z -> R^d", "g: R -> R", "f: R^d -> R"),
    *("U in R^d", "W: Z -> R", "random(X, Y, U, W)", "n, i, j in Z", "n >= 0", "1 <= j <= d", "t in R"),
)
SHAPES = {
    "r": (
        "t; i; n; 2; (-3); X; Y; a(i); a(n); W(i); x[j]",
        "(<r> + <r>); (<r> - <r>); (<r>*<r>); (<r>/<r>); (<r>)^2; (<r>)^(-1); abs(<r>); sqrt(<r>); g(<r>); f(<v>); "
        "sum(<r>, i, 1, n); sum(<r>*<r>, i, 0, 2); sum(<r>, n, 1, 2); E[<r>]; E[<r>*<r>]; E[<r> given X]; Var[<r>]; "
        "dot(<v>, <v>); norm(<v>); norm(<v>)^2; norm(<v>, 1); (<v>)[j]; (<m>)[j, 1]; trace(<m>); frobenius(<m>)^2; "
        "indicator(<c>); max(<r> for i in 1..n); piecewise(<r>, <c>, <r>); integral(t*<r>, t, 0, 2)",
    ),
    "v": ("x; y; U; z(i)", "(<v> - <v>); (<r>*<v>); (<m>*<v>); (<v>/<r>); sum(<v>, i, 1, n); E[<v>]; E[<r>*<v>]"),
    "m": (
        "A; S; identity(d)",
        "transpose(<m>); inverse(<m>); (<m>*<m>); (<m> + <m>); (<r>*<m>); outer(<v>, <v>); (<m>)^2; E[<m>]; "
        "sum(<m>, i, 1, n)",
    ),
    "c": ("t > 0; X > 1", "<r> <= <r>; <r> == <r>; <v> != <v>; (<c> or <c>); (not <c>)"),
}


def a_term_equals_its_normal_form(rng):
    text = random_text(rng, SHAPES, rng.choice("rrvm"), 4)
    with suppress(InputError, Rejected):
        claim = Stated(f"{text} == {text}", *DECLARED)
        term = claim.term(text)
        normal = claim.sequent.normal(total(term))
        defined = [make("real", side) for side in (term, normal)]
        found = counterexample(claim.problem.stating([*claim.problem.givens, *defined], [compare(term, "==", normal)]))
        assert found is None, (text, normal, found.witness)
        return 1
    return 0


def what_is_deduced_has_no_counterexample(rng):
    left, right = (random_text(rng, SHAPES, "r", depth) for depth in (3, 1))
    show = rng.choice([f"{left} == {left}", f"({left})^2 >= 0", f"{left} <= abs({left}) + {right}", f"{left} >= 0"])
    with suppress(InputError):
        claim = Stated(show, *DECLARED, random_text(rng, SHAPES, "c", 0))
        if found := counterexample(claim.problem):
            assert not is_deduced(claim.problem), (show, claim.task.given_texts[-1], found.witness)
            return 1
    return 0


test_on_random_claims = on_seeds({a_term_equals_its_normal_form: 40, what_is_deduced_has_no_counterexample: 60})
