"""A paper's networks as definitions."""

from collections.abc import Iterable, Mapping, Sized
from os import PathLike
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.formulas import parsed
from lemmacheck.verify.trusted.claims.model import InputError, Place
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.syntax.names import is_built_in
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.tree import Expr, subterms
from lemmacheck.verify.trusted.terms.wiring import parameters
from lemmacheck.verify.trusted.written import tree as written
from lemmacheck.verify.trusted.written.tree import Network, Term

MOST_TERMS = 2_000_000  # the record keeps each output apart, with all that it shares with the others


class NetworkFormulas(NamedTuple):
    """A network that has been read, or written out by the caller, in the variables x1, x2, ..."""

    inputs: int
    outputs: list[Expr]
    source: str


def _read(model: object) -> tuple[int, list[Expr], str]:
    if isinstance(model, NetworkFormulas):
        return model
    # Other libraries' methods of this name write files.
    if hasattr(model, "to_onnx") and any(kind.__module__.startswith("lemmacheck.") for kind in type(model).__mro__):
        if isinstance(model, Sized) and len(model) != 1:
            raise ValueError(f"this holds {len(model)} networks; select one run")
        model = model.to_onnx()
    # These load onnx or torch.
    if isinstance(model, str | PathLike | bytes):
        from lemmacheck.verify.trusted.claims.networks.onnx_graph import read_bytes, read_file

        return read_bytes(model) if isinstance(model, bytes) else read_file(model)
    from lemmacheck.verify.trusted.claims.networks.torch_module import read_module

    return read_module(*model) if isinstance(model, tuple) and len(model) == 2 else read_module(model)


def read_network(model: object, place: Place) -> NetworkFormulas:
    try:
        return NetworkFormulas(*_read(model))
    except ValueError as error:
        raise InputError(str(error), place) from None
    except InputError as error:
        error.move_to(place)
        raise


def read_networks(models: Mapping[str, object]) -> dict[str, Network]:
    """The outputs of a network g that has several are g1, g2, ..."""
    networks, terms = {}, 0
    for heading, model in models.items():
        place = ("networks", heading)
        name, own = parsed(reading.parse_heading, heading, place)
        if own is not None or is_built_in(name):
            raise InputError(f"{heading} cannot name a network", place, suggestion="choose a plain new name, such as g")
        inputs, outputs, source = read_network(model, place)
        for k, body in enumerate(outputs, start=1):
            key = name if len(outputs) == 1 else f"{name}{k}"
            if key in networks:
                raise InputError(f"{key} is defined twice", place)
            part = source if len(outputs) == 1 else f"output {k} of {source}"
            networks[key] = Network(key, parameters(inputs), body, part)
            if (terms := terms + sum(1 for _ in subterms(body))) > MOST_TERMS:
                message = f"the networks' outputs have more than {MOST_TERMS:,} terms in all"
                raise InputError(message, place, suggestion="export only the outputs that the claims need")
    return networks


def trusted(scope: Scope, formulas: Iterable[Term | None]) -> list[str]:
    networks = {name: entry for name, entry in scope.items() if isinstance(entry, Network)}
    parts = written.subterms(*filter(None, formulas)) if networks else ()
    calls = {part.value.name for part in parts if part.op == "network"}
    return [
        f"the reading of {entry.source} as the real-valued function {name}"
        for name, entry in networks.items()
        if name in calls
    ]
