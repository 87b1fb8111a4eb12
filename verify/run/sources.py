"""Where claims come from: TOML files, Python files, and papers that packages ship."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from lemmacheck.reports.record import Origin
from lemmacheck.verify.run.constructions import with_formulas
from lemmacheck.verify.run.scripts import run_script
from lemmacheck.verify.trusted.claims.confinement import Paths, note_read, reading
from lemmacheck.verify.trusted.claims.formulas import as_text, did_you_mean, listed
from lemmacheck.verify.trusted.claims.model import Experiment, InputError, Location, Paper, Place
from lemmacheck.verify.trusted.claims.networks.definitions import read_network
from lemmacheck.verify.trusted.claims.networks.storage import stored
from lemmacheck.verify.trusted.claims.parse import Task, read_paper
from lemmacheck.verify.trusted.claims.sweeps import refuse_vast_sweeps
from lemmacheck.verify.trusted.claims.toml_file import (
    UnknownExperimentKey,
    locate,
    locations,
    parse_claims,
    read_source,
)

PAPERS = "lemmacheck.papers"  # the entry-point group


class Source(NamedTuple):
    origin: Origin
    tasks: list[Task]
    command: str = ""  # checks it again
    locations: Mapping[str, Location] = MappingProxyType({})


def _with_plan(task: Task, experiment: Experiment, at: Mapping[str, str], place: Place) -> Task:
    # Experiments load numpy.
    from lemmacheck.verify.experiments.task import with_plan

    return with_plan(task, experiment, at, place)


def from_paper(paper: Paper, name: str = "", command: str = "") -> Source:
    refuse_vast_sweeps(paper.claims)
    tasks = read_paper(replace(paper, networks=with_formulas(paper.networks)), _with_plan)
    for file in (file for claim in paper.claims for file in claim.inputs or ()):
        note_read(Path(file))
    define = {heading: as_text(formula, ()) for heading, formula in paper.define.items()}
    functions = {heading: [as_text(each, ()) for each in listed(known)] for heading, known in paper.functions.items()}
    origin = Origin(name=name, title=paper.title, note=paper.note, define=define, functions=functions)
    origin.networks = stored(tasks[0].scope) if tasks else {}
    return Source(origin, tasks, command)


def load(path: str | Path, *, allow_read: Paths = ()) -> Paper:
    """The claims of a TOML file, a LaTeX document, or a Python file, which is run."""
    with reading(allow_read):
        return _load(Path(path))


def _load(path: Path) -> Paper:
    if path.suffix.lower() == ".tex":
        from lemmacheck.verify.trusted.claims.tex.manuscript import Manuscript

        return Manuscript(path).paper
    source = read_source(path)
    try:
        return run_script(path) if path.suffix.lower() == ".py" else parse_claims(source, path)
    except UnknownExperimentKey as error:
        from lemmacheck.verify.experiments.setups import PROTOCOL_KEYS

        if near := get_close_matches(str(error.place[-1]), PROTOCOL_KEYS, n=1, cutoff=0.8):
            error.suggestion = f"put it in the protocol, as in protocol = {{ {near[0]} = ... }}"
        raise


def _from_manuscript(path: Path, command: str) -> Source:
    from lemmacheck.verify.trusted.claims.tex.manuscript import Manuscript

    manuscript = Manuscript(path)
    try:
        source = from_paper(manuscript.paper, path.as_posix(), command)
    except InputError as error:
        raise manuscript.locate(error) from None
    source.origin.unchecked_displays = manuscript.unchecked
    return source._replace(locations={task.sweep or task.claim.id: manuscript.location(task) for task in source.tasks})


def _from_property(path: Path, networks: Mapping[str, object], command: str) -> Source:
    from lemmacheck.verify.trusted.claims.networks.vnnlib import property_of

    if len(networks) != 1:
        raise InputError(f"{path}: a property is about one network", suggestion="add --network g=model.onnx")
    ((name, model),), text = with_formulas(networks).items(), read_source(path)
    network = read_network(model, ("--network",))
    try:
        paper = property_of(text, re.sub(r"[^\w.-]+", "-", path.stem, flags=re.ASCII), name, network)
    except InputError as error:
        raise error.point_at(str(path), text, error.position) from None
    if isinstance(model, str | Path):
        command += f" --network {shlex.quote(f'{name}={Path(model).as_posix()}')}"
    source = from_paper(paper, path.as_posix(), command)
    return source._replace(locations={claim.id: Location(path.as_posix(), 1) for claim in paper.claims})


def from_file(path: Path, networks: Mapping[str, object] = MappingProxyType({})) -> Source:
    """`networks` holds the one that a VNN-LIB property is about."""
    command = f"lemmacheck check {shlex.quote(path.as_posix())}"
    if path.suffix.lower() == ".vnnlib":
        return _from_property(path, networks, command)
    if networks:
        raise InputError(f"{path} names its own networks", ("--network",), suggestion="the option is for .vnnlib files")
    if path.suffix.lower() == ".tex":
        return _from_manuscript(path, command)
    paper = _load(path)
    if not paper.claims:
        raise InputError(
            f"{path}: the file holds no claim", suggestion="start one with a line such as [claims.my-lemma]"
        )
    try:
        return from_paper(paper, path.as_posix(), command)._replace(locations=locations(path, read_source(path)))
    except InputError as error:
        if path.suffix.lower() != ".py":
            raise locate(error, path, read_source(path)) from None
        error.location = f"{path}: {error.location}"
        raise


def from_package(name: str) -> list[Source]:
    """The installed paper of that name, or all of them."""
    from importlib.metadata import entry_points

    installed = {entry.name: entry for entry in entry_points(group=PAPERS)}
    if name != "all" and name not in installed:
        raise InputError(
            f"there is no paper {name!r}", ("--paper",), suggestion=did_you_mean(name, [*installed, "all"])
        )
    names = sorted(installed) if name == "all" else [name]
    return [from_paper(installed[each].load()(), each, f"lemmacheck check --paper {each}") for each in names]


def matches(key: str, pattern: str) -> bool:
    return pattern in key or fnmatchcase(key, pattern)


def selected(source: Source, pattern: str) -> Source:
    """The claims whose id is the pattern, or else contains or matches it, with the lemmas that they use."""
    tasks = {task.claim.id: task for task in source.tasks}
    pending = [pattern] if pattern in tasks else [key for key in tasks if matches(key, pattern)]
    chosen: set[str] = set()
    while pending:
        if (key := pending.pop()) not in chosen:
            chosen.add(key)
            pending += tasks[key].claim.uses
    return source._replace(tasks=[task for key, task in tasks.items() if key in chosen])
