"""Claims about classes and samples small enough to be counted exactly."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.numerics.templates.capacity import vc_dimension
from lemmacheck.proofs.indexed import Indexed
from lemmacheck.proofs.templates import counts
from lemmacheck.verify import Claim

_CLASSES = ((2, 1, 3), (3, 2, 7), (4, 2, 6), (4, 4, 6))  # n, r and the largest k


def _capacities() -> Iterator[Claim]:
    count = Indexed("P", "r", 6, partial(counts.rational_monomials, 3), "rank")
    yield Claim(
        "corollary-1-count",
        title="Corollary 1: the number of monomials, listed for n = 3",
        given=count.given,
        show=f"{count.formula} == factorial(3 + r)/(factorial(3)*factorial(r))",
        computed=count.computed,
    )
    for variables, rank, most in _CLASSES:
        exact = Indexed("h", "k", most, partial(vc_dimension, variables, rank=rank), "terms")
        yield Claim(
            f"corollary-2-n{variables}-r{rank}",
            title=f"Corollary 2 against the exact VC dimension, for n = {variables} and r = {rank}",
            note="h_k is the VC dimension of the polynomials over GF(2) with at most k terms, by enumeration.",
            given=exact.given,
            show=f"{exact.formula} <= capacity({variables}, k, {rank}, 2, sum(binomial({variables}, i), i, 0, {rank}))",
            computed=exact.computed,
        )


def _probabilities() -> Iterator[Claim]:
    yield Claim(
        "theorem-2-converse",
        title="Added: twelve terms exceed all three limits on k, and still fit by chance less often than eta = 0.1",
        note="So the conditions are not necessary. P is the probability that 12 fixed monomials fit random labels on "
        "the 16 points of the Boolean 4-cube.",
        show="P < 0.1 and 12 > max(limit(16, 0, 0.1), roughLimit(16, 0.1), booleanLimit(16, 0.1))",
        computed={"P": partial(counts.fixed_fit_probability, 4, 12)},
    )
    with_error = Indexed("P", "k", 8, partial(counts.fixed_fit_probability, 4, errors=1), "terms")
    yield Claim(
        "theorem-2-quoted-measured",
        title="The quoted bound against the exact probability, for l = 16 and m = 1",
        note="P_k is the probability that the k lowest monomials fit all but one of random labels on the 4-cube.",
        given=with_error.given,
        show=f"{with_error.formula} < quoted(16, 1, k)",
        computed=with_error.computed,
    )
    chosen = Indexed("P", "k", 8, partial(counts.chosen_fit_probability, 4), "terms")
    about = "P_k is the probability that some polynomial of at most k terms fits random labels on the Boolean 4-cube."
    yield Claim(
        "corollary-4-chosen",
        title="Added: corollary 4, extended to a template chosen after seeing the sample",
        statement="If k < l - log l + log eta, some template of k terms fits random labels with probability below eta.",
        note="The paper speaks of one template, and this extension, which a search for the least k needs, is ours. "
        f"Here l = 16 and eta = 0.1. {about}",
        weight="ours",
        given=[*chosen.given, "k < booleanLimit(16, 0.1)"],
        show=f"{chosen.formula} < 0.1",
        computed=chosen.computed,
        witness={"k": 8},
        expect="refuted",
    )
    yield Claim(
        "corollary-4-chosen-measured",
        title="Counting every template bounds the exact probability",
        note=f"{about} The bound is the one that `lemmacheck template` uses; on a whole cube it is attained.",
        given=chosen.given,
        show=f"{chosen.formula} <= sum(binomial(16, j), j, 0, k)/2^16",
        computed=chosen.computed,
    )


def _constructions() -> Iterator[Claim]:
    grids = (
        ("gf2", "Boolean sample in 3 variables", ((0, 1),) * 3, (0, 1), "3^8 - 1"),
        ("rational", "sample on {-1, 0, 2} x {1, 3} with labels 0 and 5", ((-1, 0, 2), (1, 3)), (0, 5), "3^6 - 1"),
    )
    for field, samples, coordinates, labels, total in grids:
        yield Claim(
            f"theorem-3-{field}",
            title=f"Theorem 3, constructed for every {samples}",
            note="Each point is absent or has one of two labels. S counts the samples fitted exactly with k <= l.",
            show=f"S == {total}",
            computed={"S": partial(counts.samples_interpolated, field, coordinates, labels)},
        )
    least = Indexed("k", "n", 6, counts.least_terms_of_nor, "variables")
    yield Claim(
        "problem-1",
        title="Problem 1: some samples need k = l",
        statement="There are samples that no polynomial template with k < l satisfies.",
        source="p. 44",
        note="k_n is the least number of terms for NOR on the whole Boolean n-cube, where l = 2^n.",
        given=least.given,
        show=f"{least.formula} >= 2^n",
        computed=least.computed,
    )


def claims() -> list[Claim]:
    return [*_capacities(), *_probabilities(), *_constructions()]
