"""The paper's table of the number of terms k that corollary 4 allows at eta = 0.1."""

from collections.abc import Iterator

from lemmacheck.verify import Claim

PRINTED = {10: 3, 20: 12, 30: 22, 40: 31, 50: 41, 60: 51, 70: 61, 80: 70, 90: 80, 100: 90, 1000: 987, 10000: 9983}
_ROUNDED_UP = (30, 60, 70, 1000)


def claims() -> Iterator[Claim]:
    for length, terms in PRINTED.items():
        yield Claim(
            f"table-{length}",
            title=f"The table: at l = {length} the limit on k rounds to {terms}",
            source="p. 44",
            show=f"abs(booleanLimit({length}, 0.1) - {terms}) < 1/2",
        )
    yield Claim(
        "table-rounded-up",
        title="Added: the four entries that are rounded up still keep the chance of a fit below 0.1",
        note="They lie just above the limit. A template fits random labels with probability at most 2^(k - l).",
        show=" and ".join(
            f"booleanLimit({length}, 0.1) < {PRINTED[length]} and 2^({PRINTED[length]} - {length}) < 0.1"
            for length in _ROUNDED_UP
        ),
    )
