"""Claims files in Python."""

import ast
import sys
import traceback
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

from lemmacheck.verify.trusted.claims.model import Claim, InputError, Paper

_scripts: set[str] = set()  # the modules that were made from claims files


def _imported_by(path: Path) -> set[str]:
    """Top-level names, those inside functions included. A file that cannot be parsed fails when it is run."""
    with suppress(OSError, SyntaxError, ValueError):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
        return {name.partition(".")[0] for name in names}
    return set()


def _refuse_namesakes(script: Path) -> None:
    """A process has one module of a name, so a script could get another folder's in place of its own neighbour."""
    folder, pending, seen = script.resolve().parent, [script], set[str]()
    while pending:
        for name in sorted(_imported_by(pending.pop()) - seen):
            seen.add(name)
            if not (own := PathFinder.find_spec(name, [str(folder)])) or not own.origin:
                continue
            found = find_spec(name)
            if found and Path(found.origin or name).resolve() != Path(own.origin).resolve():
                advice = "rename one of them, or check the files in separate runs"
                raise InputError(f"{script}: `{name}` would be {found.origin}, and not {own.origin}", suggestion=advice)
            pending += (folder / name).rglob("*.py") if own.submodule_search_locations else [Path(own.origin)]


def run_script(path: Path) -> Paper:
    """Its `Paper`, or else the claims among its top-level names and lists."""
    spec = spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path}: not a Python module")
    module = module_from_spec(spec)
    # As when it is run as a script.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    _refuse_namesakes(path)
    if sys.modules.setdefault(path.stem, module) is module:
        _scripts.add(path.stem)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == spec.origin]
        lines += [error.lineno] if isinstance(error, SyntaxError) and error.filename == spec.origin else []
        raise InputError(f"{path}:{lines[-1] if lines else 1}: {type(error).__name__}: {error}") from None
    values = list(vars(module).values())
    papers = [value for value in values if isinstance(value, Paper)]
    if len(papers) > 1 and not isinstance(vars(module).get("paper"), Paper):
        raise InputError(f"{path}: the file makes several papers", suggestion="call the one to check `paper`")
    if papers:
        return papers[0] if len(papers) == 1 else vars(module)["paper"]
    items = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
    return Paper(list({id(item): item for item in items if isinstance(item, Claim)}.values()))


def send_scripts_by_value() -> None:
    """Another process could import a claims file only by running it again, and another machine not at all."""
    for name in _scripts & sys.modules.keys():
        import cloudpickle

        cloudpickle.register_pickle_by_value(sys.modules[name])
