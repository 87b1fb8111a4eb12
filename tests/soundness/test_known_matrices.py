"""Claims about matrices that are true by construction, each with a twin that is not.

No counterexample is looked for, so only the deductions stand between a twin and a wrong verdict."""

from deductions import Stated, is_deduced, is_deduced_at_last
from trials import on_seeds

SQUARE = ("A, B, C in R^(d x d)", "x, y in R^d")


def twins(show, *given, without):
    """The claim, and the same without one of its givens."""
    return (show, *SQUARE, *given, without), (show, *SQUARE, *given)


def cancelling_needs_an_inverse(rng):
    word = "*".join(rng.choices("BC", k=rng.randint(1, 3)))
    return twins(f"inverse(A)*A*{word} == {word}", without="det(A) != 0")


def factors_do_not_commute(rng):
    k = rng.randint(2, 3)
    return twins(f"(A*B)^{k} == A^{k}*B^{k}", without="B*A == A*B")


def an_order_needs_symmetry(rng):
    return twins(f"psd({rng.randint(1, 4)}*A)", "dot(u, A*u) >= 0 for u in R^d", without="symmetric(A)")


def a_trace_needs_both_signs(rng):
    return twins(f"trace(A*B) + {rng.randint(0, 3)} >= 0", "psd(A)", "symmetric(B)", without="psd(B)")


def a_resolvent_is_bounded_by_its_shift(rng):
    shift, show = rng.randint(1, 5), "opnorm(inverse(A + {}*identity(d))) <= 1/{}"
    return tuple((show.format(shift, shift + more), *SQUARE, "psd(A)") for more in (0, 1))


def a_stretch_is_the_product_of_the_norms(rng):
    a, b = rng.randint(2, 5), rng.randint(2, 5)
    given = (*SQUARE, f"opnorm(A) <= {a}", f"opnorm(B) <= {b}")
    return tuple((f"norm(A*B*x) <= ({a * b} - {less})*norm(x)", *given) for less in (0, f"1/{rng.randint(10, 999)}"))


def a_determinant_scales_with_the_size(rng):
    c = rng.randint(2, 5)
    return (f"det({c}*A) == {c}^d*det(A)", *SQUARE), (f"det({c}*A) == {c}*det(A)", *SQUARE)


def an_update_adds_its_form(rng):
    show = "det(A + outer(x, y)) == det(A)*(1 + dot({}, inverse(A)*{}))"
    return tuple((show.format(*order), *SQUARE, "det(A) != 0") for order in ("yx", "xy"))


FAMILIES = [
    cancelling_needs_an_inverse,
    factors_do_not_commute,
    an_order_needs_symmetry,
    a_trace_needs_both_signs,
    a_resolvent_is_bounded_by_its_shift,
    a_stretch_is_the_product_of_the_norms,
    a_determinant_scales_with_the_size,
    an_update_adds_its_form,
]


def _property(family):
    def only_the_truth_is_deduced(rng):
        true, twin = (Stated(*claim).problem for claim in family(rng))
        assert not is_deduced(twin)
        return is_deduced_at_last(true)

    only_the_truth_is_deduced.__name__ = family.__name__
    return only_the_truth_is_deduced


test_twins = on_seeds({_property(family): 1 for family in FAMILIES})
