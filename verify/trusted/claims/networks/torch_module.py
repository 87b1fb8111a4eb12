"""A torch.nn.Module, read through the graph that torch traces from it."""

import io
import math
import sys
import warnings
from contextlib import suppress
from random import Random
from typing import Any

import onnx
from flint import arb, ctx

from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.verify.trusted.claims.networks.onnx_graph import MOST_INPUTS, NetworkReading, read_model
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.syntax.limits import allow_deep_trees
from lemmacheck.verify.trusted.terms.tree import variable

_PROBES = (0.4, -1.7, 6.0, -25.0)  # the sizes of the inputs at which the module is compared with its reading


def read_module(module: Any, inputs: int | None = None) -> NetworkReading:
    """As in evaluation mode, on a tensor of shape (1, inputs). Raises ValueError with the cause."""
    torch: Any = sys.modules.get("torch")  # whoever has a module has imported it
    if torch is None or not isinstance(module, torch.nn.Module):
        raise ValueError(f"a network is an ONNX file or its bytes, or a torch.nn.Module, not a {type(module).__name__}")
    if inputs is None:
        inputs = next((part.in_features for part in module.modules() if hasattr(part, "in_features")), None)
    if not isinstance(inputs, int) or not 1 <= inputs <= MOST_INPUTS:
        raise ValueError(f"give the number of inputs, from 1 to {MOST_INPUTS}, as in (module, 2)")
    held = (tensor for tensor in (*module.parameters(), *module.buffers()) if tensor.is_floating_point())
    like = next(held, torch.zeros(1))
    # A value that bypasses the trace, as x.data does, is frozen into it without a warning.
    first, second = (
        _traced(torch, module, like.new_tensor([[start + k / 7 for k in range(inputs)]])) for start in (0.3, -0.8)
    )
    if first.outputs != second.outputs:
        raise ValueError("the module's trace differs from one input to another, so it is not the module's function")
    modes = [(part, part.training) for part in module.modules()]
    try:
        _compare(torch, module.eval(), first, like)
    finally:
        for part, mode in modes:
            part.training = mode
    return first


def _compare(torch: Any, module: Any, reading: NetworkReading, like: Any) -> None:
    """The exporter drops some things in silence, such as a change made in place through a view.

    Intervals that are rounded more coarsely than the module's floats leave room for its rounding errors.
    """
    random, bits = Random(0), min(int(-math.log2(torch.finfo(like.dtype).eps)), 23) - 5
    allow_deep_trees()
    for size in _PROBES:
        point = like.new_tensor([[size * random.uniform(-0.5 * bool(k), 1.5) for k in range(reading.inputs)]])
        place = point.flatten().tolist()
        box = Evaluator({variable(f"x{k + 1}"): Interval.of(arb(x)) for k, x in enumerate(place)})
        with torch.no_grad():
            result = module(point)
        parts = (
            result if isinstance(result, tuple | list) else result.values() if isinstance(result, dict) else [result]
        )
        values = [value for part in parts for value in part.flatten().tolist()]
        for value, output in zip(values, reading.outputs, strict=True):
            with suppress(Empty), ctx.workprec(bits):
                near = arb(value, (1 + abs(value)) / 2 ** (bits // 2 + 3)) if math.isfinite(value) else None
                if near is not None and not box.enclose(output).ball().overlaps(near):
                    raise ValueError(f"at {place} the module gives {value:.6g} and its trace does not")


def _traced(torch: Any, module: Any, example: Any) -> NetworkReading:
    graph = io.BytesIO()
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        try:
            # Folding constants would round them.
            torch.onnx.export(module, (example,), graph, dynamo=False, do_constant_folding=False, opset_version=20)
        except (RuntimeError, TypeError, IndexError, AssertionError) as error:
            raise ValueError(f"torch could not trace the module: {str(error).splitlines()[0]}") from None
    # A trace follows one path through Python's own branches, which need not be the path at any other input.
    for warning in raised:
        if issubclass(warning.category, torch.jit.TracerWarning):
            cause = str(warning.message).partition(". ")[0]
            raise ValueError(f"the trace may not hold for every input ({warning.filename}:{warning.lineno}: {cause})")
    return read_model(onnx.load_model_from_string(graph.getvalue()), f"a trace of the module {type(module).__name__}")
