"""A. S. Anafiev, "Some propositions and problems of template theory" (2009)."""

from dataclasses import replace
from pathlib import Path

from lemmacheck.proofs.templates import small_cases, table
from lemmacheck.verify import Claim, Paper, load

_SECTIONS = ("counting", "theorem-1", "corollary-1", "corollary-2", "theorem-2", "corollary-3", "corollary-4", "table")


def _place(claim: Claim) -> tuple[int, bool]:
    """The paper's order, with each section's repairs at its end."""
    section = next((place for place, name in enumerate(_SECTIONS) if claim.id.startswith(name)), len(_SECTIONS))
    return section, bool(claim.repairs)


def paper() -> Paper:
    general = load(Path(__file__).with_name("claims.toml"))
    claims = [*general.claims, *small_cases.claims(), *table.claims()]
    return replace(general, claims=sorted(claims, key=_place))
