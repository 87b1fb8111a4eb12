"""An ONNX graph as a term for each output. Only the graph is read: no metadata, and no code is run."""

import math
from collections.abc import Callable
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

from lemmacheck.verify.trusted.claims.confinement import confined, note_read
from lemmacheck.verify.trusted.claims.networks import compounds
from lemmacheck.verify.trusted.claims.networks.casts import FLOATS, cast, require_no_wrapping, result_type
from lemmacheck.verify.trusted.claims.networks.operators import (
    BLANK,
    KEEPING_WEIGHTS,
    LARGEST_TENSOR,
    OPERATORS,
    Tensor,
    as_real,
    cost,
    is_weights,
    require_small,
    stored_tensor,
)
from lemmacheck.verify.trusted.claims.networks.opsets import OPSETS, in_present_terms
from lemmacheck.verify.trusted.claims.networks.splines import without_jumps
from lemmacheck.verify.trusted.terms.activations import KINKS, is_linear
from lemmacheck.verify.trusted.terms.tree import Expr, subterms, variable
from lemmacheck.verify.trusted.terms.weights import products_in, without_layers
from lemmacheck.verify.trusted.terms.well_formed import sort_of
from lemmacheck.verify.trusted.terms.wiring import parameters, wirings_of

LARGEST_FILE = 16 << 20  # bytes
MOST_WEIGHTS = 4_000_000
MOST_INPUTS = 1000
MOST_OUTPUTS = 10_000
MOST_OPERATIONS = 500_000  # in all its long sums, and in the matrix products that are not layers of stored weights
MOST_PRODUCTS = 20_000_000  # in its layers
MOST_PARTS = 2_000_000  # of all its outputs, each counted apart
# Exact algebra decides more than bounds can, so a network stays a formula for as long as that is quick.
_FORMULA_PRODUCTS, _PIECEWISE_LINEAR_PRODUCTS = 128, 4096
DEEPEST = 250  # operations, one after another
_STANDARD = ("", "ai.onnx")
_OPERATORS = OPERATORS | compounds.COMPOUNDS
_WEIGHTS_IN_A_TERM = 16  # by the memory that they take
_NOT_REAL = "the network's outputs are not real numbers"
_DATA_SUFFIXES = (".data", ".onnx_data", ".bin", ".weights")


class NetworkReading(NamedTuple):
    inputs: int  # called x1, x2, ...
    outputs: list[Expr]
    source: str


class _TooLarge(ValueError):
    """The graph asks for too much work."""


def _load_external_data(stored: onnx.TensorProto, file: Path | None) -> None:
    """Not left to onnx, which reads any file in the model's folder, and all of it."""
    if file is None:
        raise ValueError("its weights are in another file")
    where = {entry.key: entry.value for entry in stored.external_data}
    size = math.prod(stored.dims) * onnx.helper.tensor_dtype_to_np_dtype(stored.data_type).itemsize
    if size < 0 or int(where.get("length") or size) != size:
        raise ValueError("its length in the other file does not fit its shape")
    with confined(file.parent / where["location"], file, _DATA_SUFFIXES).open("rb") as data:
        data.seek(int(where.get("offset") or 0))
        stored.raw_data, stored.data_location = data.read(size), onnx.TensorProto.DEFAULT


def _tensor(stored: onnx.TensorProto, file: Path | None) -> Tensor:
    require_small(stored.dims)
    try:
        if onnx.external_data_helper.uses_external_data(stored):
            _load_external_data(stored, file)
        array = onnx.numpy_helper.to_array(stored)
        # Older versions of onnx hand over some floats as the integers with the same bits.
        if array.dtype.kind in "iu" and "INT" not in onnx.TensorProto.DataType.Name(stored.data_type):
            raise ValueError("this version of onnx cannot decode its type")
        return stored_tensor(array)
    except (OSError, OverflowError, TypeError, KeyError, ValueError) as error:
        raise ValueError(f"the tensor {stored.name!r} cannot be read: {error}") from None


def _inputs(graph: onnx.GraphProto, values: dict[str, Tensor]) -> int:
    """Gives each entry of each input a variable. An axis of unknown size at the front is a batch of one."""
    count = 0
    for entry in (entry for entry in graph.input if entry.name not in values):
        kind = entry.type.tensor_type
        shape = [axis.dim_value or (0 if k else 1) for k, axis in enumerate(kind.shape.dim)]
        if kind.elem_type not in FLOATS or not kind.HasField("shape") or min(shape, default=1) < 1:
            raise ValueError(
                f"the input {entry.name!r} must be of floats, with a fixed size on each axis but the first"
            )
        first, count = count, count + math.prod(shape)
        if count > MOST_INPUTS:
            raise ValueError(f"the network has more than {MOST_INPUTS:,} inputs")
        values[entry.name] = np.array([variable(f"x{k + 1}") for k in range(first, count)], dtype=object).reshape(shape)
    if not count:
        raise ValueError("the network has no input")
    return count


def _operator(node: onnx.NodeProto) -> str:
    return str(node.op_type if node.domain in _STANDARD else f"{node.domain}.{node.op_type}")


def _opset(model: onnx.ModelProto) -> int:
    """A model that was joined from several may list several, and the highest then holds."""
    return int(max((opset.version for opset in model.opset_import if opset.domain in _STANDARD), default=0))


def _refuse_unsupported(model: onnx.ModelProto) -> None:
    if unsupported := sorted(set(map(_operator, model.graph.node)) - {*_OPERATORS, "Cast"}):
        raise ValueError(f"unsupported ONNX operator{'s' * (len(unsupported) > 1)}: {', '.join(unsupported)}")
    if _opset(model) not in OPSETS:
        raise ValueError(f"the model must use an ONNX opset from {OPSETS[0]} to {OPSETS[-1]}")
    if model.functions or model.graph.sparse_initializer:
        raise ValueError("local functions and sparse weights are not supported")
    if sum(abs(math.prod(stored.dims)) for stored in model.graph.initializer) > MOST_WEIGHTS:
        raise ValueError(f"the network has more than {MOST_WEIGHTS:,} weights")


def _attribute(attribute: onnx.AttributeProto, file: Path | None) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    return _tensor(value, file) if isinstance(value, onnx.TensorProto) else value


def _operands(node: onnx.NodeProto, values: dict[str, Tensor], real: Callable[[Tensor], Tensor]) -> list[Any]:
    found = [values.get(name) for name in node.input]
    return (
        found if node.op_type in KEEPING_WEIGHTS else [real(x) if x is not None and is_weights(x) else x for x in found]
    )


def _run_nodes(
    model: onnx.ModelProto, values: dict[str, Tensor], file: Path | None, real: Callable[[Tensor], Tensor] = as_real
) -> None:
    """Adds each node's result to the values. `real` makes terms of stored weights."""
    graph, opset = model.graph, _opset(model)
    types: dict[str, int] = {entry.name: entry.type.tensor_type.elem_type for entry in graph.input}
    types |= {stored.name: stored.data_type for stored in graph.initializer}
    entries = operations = 0
    for position, node in enumerate(graph.node, start=1):
        try:
            operator = _operator(node)
            # The mask of a Dropout and the statistics of a LayerNormalization get no value, so nothing can use them.
            (output,) = node.output[: 1 if operator in ("Dropout", "LayerNormalization") else None]
            if output in values or any(name and name not in values for name in node.input):
                raise ValueError("its output is computed twice, or an input not at all")
            attributes = {attribute.name: _attribute(attribute, file) for attribute in node.attribute}
            attributes = in_present_terms(operator, attributes, opset)
            operands = [values[name] for name in node.input if name]
            if operator in compounds.COMPOUNDS:
                operations += compounds.cost(operator, operands, attributes)
            else:
                operations += cost(operator, operands, bool(attributes.get("transB")))
            if operations > MOST_OPERATIONS:
                raise _TooLarge(f"the graph takes more than {MOST_OPERATIONS:,} products and sums")
            types[output] = result_type(node, types)
            if node.op_type == "Cast":
                result = cast(operands[0], types[node.input[0]], types[output])
            else:
                result = _OPERATORS[operator](*_operands(node, values, real), **attributes)
            require_no_wrapping(result, types[output])
            values[output], entries = result, entries + result.size // (_WEIGHTS_IN_A_TERM if is_weights(result) else 1)
            if entries > LARGEST_TENSOR:
                raise _TooLarge(f"the graph computes more than {LARGEST_TENSOR:,} values")
            if result.dtype == object and any(entry.depth > DEEPEST for entry in result.flat):
                raise ValueError(f"the network is more than {DEEPEST} operations deep")
        except _TooLarge:
            raise
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"node {node.name or position} ({node.op_type}): {error}") from None


def _refuse_vast_work(model: onnx.ModelProto, values: dict[str, Tensor], file: Path | None) -> None:
    """By a dry run, since the real one would take seconds to reach a limit. That one reports any other mistake."""

    def blank(tensor: Tensor) -> Tensor:
        return np.full(tensor.shape, BLANK, dtype=object)

    try:
        _run_nodes(model, {name: blank(x) if x.dtype == object else x for name, x in values.items()}, file, blank)
    except _TooLarge:
        raise
    except ValueError:
        return


def _is_piecewise_linear(outputs: list[Expr]) -> bool:
    return all(not part.args or is_linear(part) or part.op in (*KINKS, "layer", "unit") for part in subterms(*outputs))


def _with_layers_kept(inputs: int, outputs: list[Expr]) -> list[Expr] | None:
    """Each output as one `network` node, unless the network is better off as a formula, or cannot be anything else."""
    products = products_in(*outputs)
    if products > MOST_PRODUCTS:
        raise ValueError(f"the network's layers take more than {MOST_PRODUCTS:,} products")
    is_broken_line = inputs == 1 and _is_piecewise_linear(outputs)
    if products <= (_PIECEWISE_LINEAR_PRODUCTS if is_broken_line else _FORMULA_PRODUCTS):
        return None
    if len(outputs) * sum(1 for _ in subterms(*outputs)) > MOST_PARTS:
        raise ValueError(f"the network's outputs have more than {MOST_PARTS:,} terms in all")
    return [wiring.at(*parameters(inputs)) for wiring in wirings_of(inputs, outputs) or ()] or None


def _as_formulas(outputs: list[Expr]) -> list[Expr]:
    if products_in(*outputs) > MOST_OPERATIONS:
        raise ValueError(f"written out, as its operators require, it takes more than {MOST_OPERATIONS:,} products")
    formulas = without_layers(outputs)
    if not all(sort_of(formula) == "term" for formula in formulas):
        raise ValueError(_NOT_REAL)
    return without_jumps(formulas)


def read_model(model: onnx.ModelProto, source: str, file: Path | None = None) -> NetworkReading:
    """Raises ValueError with the cause. `file` is where the model was read, if its weights may lie beside it."""
    _refuse_unsupported(model)
    values = {stored.name: _tensor(stored, file) for stored in model.graph.initializer}
    inputs = _inputs(model.graph, values)
    _refuse_vast_work(model, values, file)
    _run_nodes(model, values, file)
    if sum(np.size(values.get(end.name, ())) for end in model.graph.output) > MOST_OUTPUTS:
        raise ValueError(f"the network has more than {MOST_OUTPUTS:,} outputs")
    ends = [np.asarray(values.get(end.name)) for end in model.graph.output]
    outputs = [entry for end in ends for entry in (as_real(end) if is_weights(end) else end).flat]
    if not outputs or not all(isinstance(entry, Expr) for entry in outputs):
        raise ValueError(_NOT_REAL)
    return NetworkReading(inputs, _with_layers_kept(inputs, outputs) or _as_formulas(outputs), source)


def read_bytes(data: bytes, name: str = "an ONNX model in memory", file: Path | None = None) -> NetworkReading:
    if len(data) > LARGEST_FILE:
        raise ValueError(f"the model is larger than {LARGEST_FILE >> 20} MB")
    if data[:2] in (b"PK", b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
        raise ValueError("this is a pickle or a checkpoint, which is never loaded; export the network to ONNX")
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        raise ValueError("not an ONNX model") from None
    return read_model(model, f"{name} (SHA-256 {sha256(data).hexdigest()[:12]})", file)


def read_file(file: str | PathLike[str]) -> NetworkReading:
    path = Path(file)
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"there is no such file, or it is larger than {LARGEST_FILE >> 20} MB")
        note_read(path)
        return read_bytes(path.read_bytes(), path.name, path)
    except (OSError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
