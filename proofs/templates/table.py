"""The paper's table of the largest k that corollary 4 allows at eta = 0.1."""

from collections.abc import Iterator

from lemmacheck.verify import Claim

PRINTED = {10: 3, 20: 12, 30: 22, 40: 31, 50: 41, 60: 51, 70: 61, 80: 70, 90: 80, 100: 90, 1000: 987, 10000: 9983}
REPAIRED = {30: 21, 60: 50, 70: 60, 1000: 986}


def _is_largest(terms: int, length: int) -> str:
    return f"{terms} < booleanLimit({length}, 0.1) <= {terms + 1}"


def claims() -> Iterator[Claim]:
    for length, terms in PRINTED.items():
        name, wrong = f"table-{length}", length in REPAIRED
        note = "Corollary 4 is stated for l > 10, so this row lies outside it." if length <= 10 else ""
        yield Claim(
            name,
            title=f"The table: at l = {length} the largest k is {terms}",
            show=_is_largest(terms, length),
            note="A false entry: the limit is rounded to the nearest integer, and not down." if wrong else note,
            expect="refuted" if wrong else None,
        )
        if wrong:
            title = f"The table, repaired: at l = {length} the largest k is {REPAIRED[length]}"
            yield Claim(f"{name}-repaired", title=title, show=_is_largest(REPAIRED[length], length), repairs=name)
