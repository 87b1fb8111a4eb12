"""All the mistakes in a paper, where the parser stops at the first."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from lemmacheck.verify.trusted.claims.model import InputError, Paper
from lemmacheck.verify.trusted.claims.parse import read_paper

MOST_REPORTED = 100  # each costs another reading of the paper


class InputErrors(InputError):
    """Several mistakes. Where one place is needed, it is that of the first."""

    def __init__(self, errors: Sequence[InputError]) -> None:
        super().__init__(errors[0].message)
        vars(self).update(vars(errors[0]))
        self.errors = tuple(errors)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.errors), f"{len(self.errors)} mistakes"])


def together(errors: Sequence[InputError]) -> InputError:
    """One error for them all, in the order of their files and lines."""
    distinct = {str(error): error for error in errors}.values()
    files = list(dict.fromkeys(error.at.file for error in distinct if error.at))
    ordered = sorted(distinct, key=lambda error: (files.index(error.at.file), error.at.line) if error.at else (-1, 0))
    return InputErrors(ordered) if len(ordered) > 1 else ordered[0]


def _without(paper: Paper, ids: Collection[str]) -> Paper:
    claims = [
        replace(
            claim,
            uses=[name for name in claim.uses if name not in ids],
            repairs=claim.repairs * (claim.repairs not in ids),
        )
        for claim in paper.claims
        if claim.id not in ids
    ]
    return replace(paper, claims=claims)


def mistakes_in(paper: Paper, lost: Collection[str]) -> Iterator[InputError]:
    """Each is set aside in turn. `lost` holds names that may be those of claims which could not be read."""
    paper = _without(paper, set(lost).difference(claim.id for claim in paper.claims))
    for _ in range(MOST_REPORTED):
        try:
            read_paper(paper)
        except InputError as error:
            table, key, *_ = *map(str, error.place), "", ""
            yield error
        else:
            return
        if table == "claims" and any(claim.id == key for claim in paper.claims):
            paper = _without(paper, {key})
        elif table == "define" and paper.define.get(key, "1") != "1":
            paper = replace(paper, define={**paper.define, key: "1"})
        elif table == "functions" and paper.functions.get(key):
            paper = replace(paper, functions={**paper.functions, key: []})
        else:
            return
