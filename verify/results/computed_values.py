"""Runs the code that a claim names, or takes its values from the cache."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from pickle import PicklingError
from typing import Any, NamedTuple

from lemmacheck.verify.runtime import cache
from lemmacheck.verify.runtime.code import file_digests, function_in, name_of
from lemmacheck.verify.trusted.claims.computed import term_for
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.written.notation import chain
from lemmacheck.verify.trusted.written.printing import to_text
from lemmacheck.verify.trusted.written.tree import variable


class Computation(NamedTuple):
    task: Task  # with a given for each value, so that the record shows it
    trusted: list[str]


def _key(task: Task, name: str, code: Callable[..., Any]) -> list[object]:
    import cloudpickle

    function = function_in(code)
    closure = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    bound = [getattr(code, "args", ()), getattr(code, "keywords", {}), getattr(function, "__defaults__", ()), closure]
    values = sha256(cloudpickle.dumps([*bound, getattr(function, "__self__", None)])).hexdigest()
    files = file_digests(code, task.claim.inputs or ())
    return [task.claim.id, list(task.claim.computed), name, name_of(code), [values, *files]]


def _compute(task: Task, name: str, position: int, folder: Path | None) -> Computation:
    code = task.claim.computed[name]
    # No certificate vouches for a value, so it is kept only if the claim says what else it depends on.
    entry = cache.Entry(None, list)
    with suppress(OSError, TypeError, PicklingError):
        entry = cache.Entry(None if task.claim.inputs is None else folder, lambda: _key(task, name, code))
    recalled = entry.recall(lambda text: parse_term(str(text)))
    value = recalled or term_for(name, code(), position)
    if not recalled:
        entry.keep(lambda: to_text(value))
    given = chain(variable(canonical(name)), "==", value)
    extended = replace(task, givens=(*task.givens, given), given_texts=(*task.given_texts, to_text(given)))
    return Computation(extended, [f"{name_of(code)}, which computed {name}" + " in an earlier run" * bool(recalled)])


def with_computed_values(task: Task, folder: Path | None) -> Computation:
    trusted: list[str] = []
    for position, name in enumerate(task.claim.computed, start=1):
        task, code = _compute(task, name, position, folder)
        trusted += code
    return Computation(task, trusted)
