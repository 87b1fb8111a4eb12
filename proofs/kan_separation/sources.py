"""The code that the paper's computed values and trials depend on. They are cached until it changes."""

from pathlib import Path

import lemmacheck.numerics

_NUMERICS = Path(lemmacheck.numerics.__file__).parent


def numerics(*packages: str) -> list[Path]:
    """The modules of those packages of `lemmacheck.numerics`, of `certified` and of its top level."""
    return [file for package in ("", "certified", *packages) for file in sorted((_NUMERICS / package).glob("*.py"))]
