"""V. A. Galkin, T. V. Gavrilenko and A. D. Smorodinov, on approximation by small networks (2022)."""

from dataclasses import replace
from pathlib import Path

from lemmacheck.proofs.small_networks import causes, counts, remarks
from lemmacheck.verify import Paper, load


def paper() -> Paper:
    exact = load(Path(__file__).with_name("claims.toml"))
    return replace(exact, claims=[*exact.claims, *counts.claims(), *remarks.claims(), *causes.claims()])
