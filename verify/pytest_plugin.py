"""Makes pytest collect claims files. Every pytest run imports this, so the rest waits until there is such a file."""

import re
from pathlib import Path

import pytest

_PATTERNS = ["claims.toml", "*.claims.toml", "claims_*.toml", "*_claims.toml", "test_*.toml"]
_CLAIM_HEADING, _CLAIM_KEY = r"(?m)^[ \t]*\[[ \t]*claims\b", r"\b(?:show|cite)[ \t]*="


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("lemmacheck_files", "Patterns of the claims files to collect.", type="args", default=_PATTERNS)
    parser.addini("lemmacheck_timeout", "The hard limit on each claim, in seconds.")
    parser.addini("lemmacheck_memory", "The cap on each worker's memory, in GB.")
    parser.addini("lemmacheck_allow_read", "Further folders or files that claims files may name.", type="paths")
    parser.addini("lemmacheck_device", "Where experiments train: auto, cpu or cuda.", default="auto")


def _holds_claims(path: Path, is_named: bool) -> bool:
    """Another tool's file may have such a name, and claims of its own, as a login token has."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return is_named
    if path.suffix == ".tex":
        return "lemmacheck" in text
    if "claims" not in text or is_named:
        return "claims" in text
    import tomllib
    from difflib import get_close_matches

    try:
        claims = tomllib.loads(text).get("claims")
    except (ValueError, RecursionError):
        # A slip in a claims file must be reported, or its claims would go unchecked in silence.
        return bool(re.search(_CLAIM_HEADING, text) and re.search(_CLAIM_KEY, text))
    tables = [table for table in claims.values() if isinstance(table, dict)] if isinstance(claims, dict) else []
    keys = {key.lower() for table in tables for key, value in table.items() if isinstance(value, str | list)}
    # A misspelt key is reported as a slip.
    return "cite" in keys or bool(get_close_matches("show", keys, cutoff=0.75))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix not in (".toml", ".tex"):
        return None
    is_named = parent.session.isinitpath(file_path)
    if not is_named and not any(map(file_path.match, parent.config.getini("lemmacheck_files"))):
        return None
    if not _holds_claims(file_path, is_named):
        return None
    from lemmacheck.verify.pytest_items import ClaimsFile

    return ClaimsFile.from_parent(parent, path=file_path)
