"""Claims files in TOML, and where in them a mistake lies."""

import json
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lemmacheck.verify.trusted.claims.confinement import confined
from lemmacheck.verify.trusted.claims.formulas import did_you_mean
from lemmacheck.verify.trusted.claims.model import Claim, Experiment, InputError, Location, Paper, Place

LARGEST_FILE = 64 << 20  # bytes

_TEXT, _TEXTS, _FORMULAS, _SECONDS, _TABLE = "text", "a list of texts", "a table of formulas", "a number", "a table"
_CONSTANTS, _PROPERTIES = "a name, or a table of formulas", "a table of lists of formulas"
_GRID, _SHARE = "a table of lists of values", 'a number such as 0.05, or a text such as "5%"'
_WHOLE, _FORMULA, _EXPERIMENT = "a whole number", "a formula", "a table, or the name of one under [experiments]"
_SETTINGS, _METHODS, _FLAG = "a table of settings", "a table with a table for each method", "true or false"
_PLAIN = {_WHOLE: (int,), _FORMULA: (int, str), _EXPERIMENT: (str,), _FLAG: (bool,)}  # taken as they are
_TOP_KEYS = {
    **dict.fromkeys(("title", "note"), _TEXT),
    **dict.fromkeys(("define", "networks"), _FORMULAS),
    "functions": _PROPERTIES,
    **dict.fromkeys(("claims", "experiments"), _TABLE),
}
_CLAIM_KEYS = {
    **dict.fromkeys(("show", "title", "note", "source", "statement", "reduction", "cite", "repairs"), _TEXT),
    **dict.fromkeys(("expect", "weight"), _TEXT),
    **dict.fromkeys(("given", "tags", "uses", "exists"), _TEXTS),
    "constant": _CONSTANTS,
    "witness": _FORMULAS,
    "timeout": _SECONDS,
    "tolerance": _SHARE,
    "sweep": _GRID,
    "experiment": _EXPERIMENT,
}
_EXPERIMENT_KEYS = {
    **dict.fromkeys(("target", "domain", "inputs"), _TEXTS),
    "model": _TEXT,
    "protocol": _SETTINGS,
    "points": _FORMULA,
    "seeds": _WHOLE,
    "error_rate": _SHARE,
    "over": _GRID,
    "methods": _METHODS,
    "curves": _FLAG,
}
_HEADING = re.compile(r"""^[ \t]*\[\s*claims\s*\.\s*([\w-]+|'.*?'|"(?:\\.|[^"\n])*")""", re.MULTILINE)


class _Numeral(str):
    """A TOML float, kept as it was typed so that it stays exact."""


def read_share(text: str) -> float:
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _converted(value: Any, kind: str, place: Place) -> Any:
    is_number = isinstance(value, _Numeral) or type(value) is int
    if kind in (_TEXT, _CONSTANTS) and isinstance(value, str):
        return str(value)
    if kind == _TEXTS and isinstance(value, str | list):
        return [
            _converted(item, _TEXT, (*place, k)) for k, item in enumerate([value] if isinstance(value, str) else value)
        ]
    if kind == _SECONDS and is_number:
        return float(str(value))  # an integer that is too large becomes inf
    if kind == _SHARE and (is_number or re.fullmatch(r"\d+\.?\d* ?%", str(value))):
        return read_share(str(value))
    if kind == _GRID and isinstance(value, dict):
        lists = {key: items if isinstance(items, list) else [items] for key, items in value.items()}
        texts = {key: [str(item) if type(item) is int else item for item in items] for key, items in lists.items()}
        return _converted(texts, _PROPERTIES, place)
    if kind == _PROPERTIES and isinstance(value, dict):
        return {key: _converted(item, _TEXTS, (*place, key)) for key, item in value.items()}
    if kind in (_FORMULAS, _CONSTANTS) and isinstance(value, dict):
        return {
            key: str(item) if type(item) is int else _converted(item, _TEXT, (*place, key))
            for key, item in value.items()
        }
    if kind in (_TABLE, _SETTINGS, _EXPERIMENT) and isinstance(value, dict):
        return value
    if kind == _METHODS and isinstance(value, dict):
        return {key: _converted(item, _SETTINGS, (*place, key)) for key, item in value.items()}
    if type(value) in _PLAIN.get(kind, ()):
        return value
    advice = {_TEXT: "put it in quotes", _TABLE: "start each claim with a line such as [claims.my-lemma]"}.get(kind, "")
    raise InputError(f"this should be {kind}", place, suggestion=advice)


class UnknownExperimentKey(InputError):
    """It may be a key of the protocol, which only the code that trains can tell."""


def _misplaced(key: str) -> str:
    """Where a key belongs that stands in an experiment's table."""
    if key in _CLAIM_KEYS:
        return "it belongs to the claim, so put it above the experiment's table"
    return "a trial is code, so it needs a Python file" * (key == "trial")


def _fields(table: Any, keys: Mapping[str, str], place: Place) -> dict[str, Any]:
    for key, value in _converted(table, _TABLE, place).items():
        if key not in keys:
            advice = did_you_mean(key, keys)
            if keys is _CLAIM_KEYS and key in _EXPERIMENT_KEYS:
                advice = f"put it under a line [claims.{place[-1]}.experiment]"
            elif keys is _EXPERIMENT_KEYS:
                mistake = InputError if _misplaced(key) else UnknownExperimentKey
                raise mistake(f"unknown key {key!r}", (*place, key), suggestion=_misplaced(key) or advice)
            elif place and isinstance(value, dict) and value.keys() & _CLAIM_KEYS.keys():
                advice = f'an id with a dot needs quotes: [claims."{place[-1]}.{key}"]'
            elif not place and key in _CLAIM_KEYS:
                advice = "put it under a line such as [claims.my-lemma]"
            raise InputError(f"unknown key {key!r}", (*place, key), suggestion=advice)
    return {key: _converted(value, keys[key], (*place, key)) for key, value in table.items()}


def _experiment(table: Any, place: Place) -> Experiment:
    return Experiment(**_fields(table, _EXPERIMENT_KEYS, place), place=place)


def _claim(key: str, table: Any, shared: Mapping[str, Experiment]) -> Claim:
    fields, place = _fields(table, _CLAIM_KEYS, ("claims", key)), ("claims", key, "experiment")
    if isinstance(name := fields.get("experiment"), str):
        if name not in shared:
            advice = did_you_mean(name, shared) or f"describe it under a line [experiments.{name}]"
            raise InputError(f"there is no experiment {name!r}", place, suggestion=advice)
        fields["experiment"] = shared[name]
    elif "experiment" in fields:
        fields["experiment"] = _experiment(fields["experiment"], place)
    return Claim(key, **fields)


def _find_key(source: str, key: str, end: int) -> re.Match[str] | None:
    """After the key that ends there. An inline table on a later line is more likely another key's value."""
    name, start = rf"""[ \t]*(["']?){re.escape(key)}\1[ \t]*[=.\]]""", source.rfind("\n", 0, end) + 1
    anywhere = re.compile(rf"(?m)^(?:[^#\n]*?[\[{{,.])?{name}")
    leading = re.compile(rf"(?m)^(?:[^#=\n]*?[\[.])?{name}")
    same_line = anywhere.match(source, start) if end else None
    return same_line or leading.search(source, start) or anywhere.search(source, start)


def _offset_of(source: str, error: InputError) -> int:
    """tomllib keeps no positions, so each key is looked for after the one before it."""
    offset = end = 0
    for key in error.place:
        if isinstance(key, str) and (found := _find_key(source, key, end)):
            offset, end = found.start(1), found.end()
    if error.text is None:
        return offset
    # The formula's line, as it stands in quotes of either kind.
    start = error.text.rfind("\n", 0, error.position) + 1
    before, line = error.text[start : error.position], error.text[start:].partition("\n")[0]
    for spell in (str, lambda text: json.dumps(text, ensure_ascii=False)[1:-1]):
        for quote in ('"', "'", ""):
            if (at := source.find(quote + spell(line) + quote, offset)) >= 0:
                return at + len(quote) + len(spell(before))
    return offset


def locate(error: InputError, path: Path, source: str, offset: int | None = None) -> InputError:
    """Points the error at its line and column of the file."""
    return error.point_at(str(path), source, _offset_of(source, error) if offset is None else offset)


def locations(path: Path, source: str) -> dict[str, Location]:
    """Of the claims that have a heading of their own."""
    found, line, position = dict[str, Location](), 1, 0
    for heading in _HEADING.finditer(source):
        line, position = line + source.count("\n", position, heading.start()), heading.start()
        # It may stand inside a string.
        with suppress(tomllib.TOMLDecodeError):
            (key,) = tomllib.loads(f"{heading[1]} = 0")
            found.setdefault(key, Location(str(path), line))
    return found


def read_source(path: Path) -> str:
    try:
        if path.is_char_device() or path.is_block_device():
            raise InputError(f"{path}: this is a device, and not a file")
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: the file is larger than {LARGEST_FILE >> 20} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: the file is not UTF-8 text", suggestion="save it as UTF-8") from None


def network_file(name: str, file: str, named_in: Path) -> Path:
    """The ONNX file that an input gives for the network of that name."""
    try:
        return confined(named_in.parent / file, named_in, (".onnx",))
    except InputError as error:
        error.move_to(("networks", name))
        raise


def parse_claims(source: str, path: Path) -> Paper:
    # Python limits the length of decimal integers alone, and writing out the others can take minutes.
    if found := re.search(r"[=\[,]\s*(0[xob][0-9a-fA-F_]{1000})", source):
        raise locate(InputError("the number is too long"), path, source, found.start(1))
    try:
        table = tomllib.loads(source, parse_float=lambda text: _Numeral(text.replace("_", "")))
    except (ValueError, RecursionError) as error:
        raise _syntax_error(error, path, source) from None
    try:
        top = _fields(table, _TOP_KEYS, ())
        claims = top.pop("claims", {})
        top["networks"] = {name: network_file(name, file, path) for name, file in top.get("networks", {}).items()}
        shared = {name: _experiment(each, ("experiments", name)) for name, each in top.pop("experiments", {}).items()}
        return Paper([_claim(key, each, shared) for key, each in claims.items()], **top)
    except InputError as error:
        raise locate(error, path, source) from None


def _syntax_error(error: Exception, path: Path, source: str) -> InputError:
    found = re.search(r" \(at line (\d+), column (\d+)\)$", str(error))
    lines = source.split("\n")
    offset = (
        sum(len(line) + 1 for line in lines[: int(found[1]) - 1]) + int(found[2]) - 1 if found else len(source.rstrip())
    )
    line = lines[int(found[1]) - 1] if found else ""
    advice = 'formulas and other texts go in quotes, and so do keys such as "f(x)"'
    if "\\" in line:
        advice = "put text that has a backslash in single quotes"
    elif re.search("[“”‘’]", line):
        advice = "use straight quotes"
    elif "\xa0" in line:
        advice = "replace the no-break space in this line with a plain one"
    elif re.search("twice|overwrite", str(error)):
        advice = "each claim needs an id of its own, and each key may stand once"
    message = str(error)[: found.start()] if found else str(error)
    return locate(InputError(f"not valid TOML: {message}", suggestion=advice), path, source, offset)
