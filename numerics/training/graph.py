"""A trained model as an ONNX graph, in double precision so that it holds the weights exactly."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

_OPSET, _IR_VERSION = 17, 8


class ExportGraph:
    """Its input is called x, and is [batch, inputs]."""

    def __init__(self) -> None:
        self._nodes: list[tuple[str, list[str], str, dict[str, Any]]] = []
        self._constants: dict[str, np.ndarray[Any, Any]] = {}

    def op(self, operator: str, /, *operands: str | ArrayLike, **attributes: Any) -> str:
        """Operands are the names of earlier results, or constants. Returns the name of this result."""
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self._nodes.append((operator, names, f"t{len(self._nodes)}", attributes))
        return self._nodes[-1][2]

    def _constant(self, value: ArrayLike) -> str:
        array, name = np.asarray(value), f"c{len(self._constants)}"
        self._constants[name] = array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
        return name

    def to_onnx(self, result: str, inputs: int, outputs: int, description: str = "") -> bytes:
        from onnx import TensorProto, helper, numpy_helper

        nodes = [helper.make_node(operator, names, [name], **more) for operator, names, name, more in self._nodes]
        graph = helper.make_graph(
            [*nodes, helper.make_node("Identity", [result], ["y"])],
            "network",
            [helper.make_tensor_value_info("x", TensorProto.DOUBLE, ["batch", inputs])],
            [helper.make_tensor_value_info("y", TensorProto.DOUBLE, ["batch", outputs])],
            [numpy_helper.from_array(value, name) for name, value in self._constants.items()],
        )
        model = helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
            producer_name="lemmacheck",
            doc_string=description,
        )
        return model.SerializeToString()
