"""Networks as the record keeps them: with every weight, so that it can be replayed without the files."""

import base64
from collections.abc import Mapping
from typing import Any

from lemmacheck.verify.trusted.claims.model import InputError
from lemmacheck.verify.trusted.derivation import certificate
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.tree import Expr, subterms
from lemmacheck.verify.trusted.terms.weights import WeightMatrix, weights_of
from lemmacheck.verify.trusted.terms.well_formed import sort_of
from lemmacheck.verify.trusted.terms.wiring import parameters, wirings_of
from lemmacheck.verify.trusted.written.tree import Network

Stored = dict[str, Any]
_SINGLE, _DOUBLE = "<f4", "<f8"


def _packed(weights: WeightMatrix) -> Stored:
    """In single precision where that loses nothing."""
    import numpy as np

    doubles = np.frombuffer(weights.data)
    with np.errstate(over="ignore"):
        kind = _SINGLE if (doubles.astype(_SINGLE) == doubles).all() else _DOUBLE
    return {"columns": weights.columns, "type": kind, "data": base64.b64encode(doubles.astype(kind).tobytes()).decode()}


def _unpacked(matrix: Stored) -> WeightMatrix:
    import numpy as np

    kind, columns = {_SINGLE: _SINGLE, _DOUBLE: _DOUBLE}[matrix["type"]], matrix["columns"]
    doubles = np.frombuffer(base64.b64decode(matrix["data"]), kind).reshape(-1, columns).astype(float)
    if not np.isfinite(doubles).all():
        raise ValueError("a weight is not finite")
    return weights_of(doubles.shape[1], doubles.tobytes())


def stored(scope: Scope) -> dict[str, Stored]:
    """A formula has its own "terms". Networks with layers share those of the first, beside its "matrices", and each
    names the row of its "output"."""
    found: dict[str, Stored] = {}
    shared, bodies = certificate.Table(), dict[str, Expr]()
    for name, entry in scope.items():
        if isinstance(entry, Network):
            found[name] = {"source": entry.source, "inputs": len(entry.parameters)}
            if entry.body.op == "network":
                bodies[name] = entry.body.args[0].value.body
                found[name]["output"] = shared.row(bodies[name])
            else:
                table = certificate.Table()
                table.row(entry.body)
                found[name]["terms"] = table.rows
    if bodies:
        matrices = dict.fromkeys(part.value for part in subterms(*bodies.values()) if part.op == "layer")
        found[next(iter(bodies))] |= {"terms": shared.rows, "matrices": list(map(_packed, matrices))}
    return found


def _shared_terms(entry: Stored) -> list[Expr]:
    held = list(map(_unpacked, entry["matrices"]))  # the terms find them by name, for as long as they are held
    terms = certificate.terms_of(entry["terms"])
    del held
    return terms


def _body(entry: Stored, shared: list[Expr]) -> Expr | None:
    inputs = parameters(entry["inputs"])
    if "output" in entry:
        wirings = wirings_of(len(inputs), [shared[entry["output"]]])
        return wirings[0].at(*inputs) if wirings else None
    body = certificate.terms_of(entry["terms"])[-1]
    return body if sort_of(body) == "term" and body.free <= set(inputs) else None


def restored(entries: Mapping[str, Stored]) -> dict[str, Network]:
    networks, shared = {}, list[Expr]()
    for name, entry in sorted(entries.items(), key=lambda item: "matrices" not in item[1]):
        try:
            shared = _shared_terms(entry) if "matrices" in entry else shared
            if (body := _body(entry, shared)) is None:
                raise InputError("the network is not a function of its inputs", ("networks", name))
            networks[name] = Network(name, parameters(entry["inputs"]), body, entry["source"])
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"the network is damaged: {error!r}", ("networks", name)) from None
    return {name: networks[name] for name in entries}
