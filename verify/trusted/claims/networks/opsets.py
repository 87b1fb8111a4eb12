"""What older versions of the ONNX operators mean, in the terms of the present ones."""

from typing import Any

from lemmacheck.verify.trusted.claims.networks.operators import exact_tensor

OPSETS = range(6, 30)


def in_present_terms(operator: str, attributes: dict[str, Any], opset: int) -> dict[str, Any]:
    """Axes and slices, which have moved from attributes to inputs, kept their names and need no change."""
    found = dict(attributes)
    is_training = found.pop("training_mode", 0) if operator == "BatchNormalization" else 0
    if opset < 7:
        is_training = operator in ("BatchNormalization", "Dropout") and not found.pop("is_test", 0)
        # Without an axis, the old broadcasting aligns the last axes, as the new does.
        if operator == "PRelu" or (found.pop("broadcast", 0) and "axis" in found):
            raise ValueError("its broadcasting is not supported; export the network with a later opset")
    if is_training:
        raise ValueError("it is in training mode; export the network in evaluation mode")
    if opset < 11 and operator == "Clip":
        return {{"min": "low", "max": "high"}[name]: exact_tensor(value) for name, value in found.items()}
    if opset < 13 and operator in ("Softmax", "LogSoftmax"):
        return {"axis": 1, **found, "flattens": True}
    return found
