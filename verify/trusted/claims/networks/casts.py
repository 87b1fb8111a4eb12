"""The type of each ONNX tensor, and what a cast from one to another does.

Arithmetic is read as exact, but rounding is the very purpose of a narrowing cast. It is carried out on constants, and
refused on whatever depends on the input.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq
from onnx import AttributeProto, NodeProto, TensorProto, helper

from lemmacheck.verify.trusted.claims.networks.operators import Tensor, as_real, each, indicator
from lemmacheck.verify.trusted.terms.tree import Expr, number


class _Format(NamedTuple):
    bits: int  # of the significand
    greatest_exponent: int

    def rounded(self, value: Fraction) -> Fraction:
        """To the nearest number of this format, and to the even one at a tie."""
        exponent = value.numerator.bit_length() - value.denominator.bit_length()
        exponent -= abs(value) < Fraction(2) ** exponent
        spacing = Fraction(2) ** (max(exponent, 1 - self.greatest_exponent) + 1 - self.bits)
        if abs(nearest := round(value / spacing) * spacing) >= 2 ** (self.greatest_exponent + 1):
            raise ValueError("a constant overflows")
        return nearest


FLOATS: dict[int, _Format] = {
    TensorProto.FLOAT16: _Format(11, 15),
    TensorProto.BFLOAT16: _Format(8, 127),
    TensorProto.FLOAT: _Format(24, 127),
    TensorProto.DOUBLE: _Format(53, 1023),
}
_INDEX_TYPES = (TensorProto.INT32, TensorProto.INT64)
_COMPARISONS = ("Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal", "IsNaN", "IsInf")


def _name(kind: int) -> str:
    return str(TensorProto.DataType.Name(kind)).lower()


def result_type(node: NodeProto, types: Mapping[str, int]) -> int:
    """`types` holds those of the node's inputs."""
    attributes = {attribute.name: attribute for attribute in node.attribute}
    if node.op_type == "Cast":
        return int(attributes["to"].i)
    if node.op_type in ("Constant", "ConstantOfShape"):
        if "value" in attributes:
            return int(attributes["value"].t.data_type)
        is_whole = any(value.type in (AttributeProto.INT, AttributeProto.INTS) for value in node.attribute)
        return TensorProto.INT64 if is_whole else TensorProto.FLOAT
    if node.op_type in _COMPARISONS:
        return TensorProto.BOOL
    return TensorProto.INT64 if node.op_type == "Shape" else types[node.input[1 if node.op_type == "Where" else 0]]


def require_no_wrapping(tensor: Tensor, kind: int) -> None:
    """Integers are worked out in 64 bits, which gives the graph's own result only while they fit their type."""
    if tensor.dtype.kind == "i" and tensor.size:
        limits = np.iinfo(helper.tensor_dtype_to_np_dtype(kind))
        if int(tensor.min()) < limits.min or int(tensor.max()) > limits.max:
            raise ValueError(f"an integer does not fit the type {_name(kind)}")


def cast(x: Tensor, source: int, to: int) -> Tensor:
    if to == source or (to in _INDEX_TYPES and x.dtype.kind == "i"):
        return x
    if to not in FLOATS:
        raise ValueError(f"a cast from {_name(source)} to {_name(to)} is not supported")
    if source == TensorProto.BOOL:
        return each(indicator, x)
    if source in FLOATS and all(old <= new for old, new in zip(FLOATS[source], FLOATS[to], strict=True)):
        return x

    def rounded(entry: Expr) -> Expr:
        if entry.op != "num":
            raise ValueError(
                f"a cast from {_name(source)} to {_name(to)} rounds, and rounding is not modelled; "
                "export the network in one precision"
            )
        value = FLOATS[to].rounded(Fraction(int(entry.value.p), int(entry.value.q)))
        return number(fmpq(value.numerator, value.denominator))

    return each(rounded, as_real(x))
