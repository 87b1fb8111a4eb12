"""A. S. Anafiev, "Some propositions and problems of template theory" (2009)."""

from dataclasses import replace
from pathlib import Path

from lemmacheck.proofs.templates import small_cases, table
from lemmacheck.verify import Paper, load

_SECTIONS = ("counting", "theorem-1", "corollary-1", "corollary-2", "theorem-2", "corollary-3", "corollary-4", "table")


def _section(claim_id: str) -> int:
    return next((place for place, section in enumerate(_SECTIONS) if claim_id.startswith(section)), len(_SECTIONS))


def paper() -> Paper:
    general = load(Path(__file__).with_name("claims.toml"))
    claims = [*general.claims, *small_cases.claims(), *table.claims()]
    return replace(general, claims=sorted(claims, key=lambda claim: _section(claim.id)))
