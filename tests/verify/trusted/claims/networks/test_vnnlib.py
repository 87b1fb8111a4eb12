"""VNN-LIB properties."""

from fractions import Fraction

import pytest
from onnx_models import mlp_of

from lemmacheck.verify import InputError, check
from lemmacheck.verify.results.check import Options, check_task
from lemmacheck.verify.run.sources import from_file

# Y_0 = |X_0| and Y_1 = relu(X_1)
MODEL = mlp_of([([[1, 0], [-1, 0], [0, 1]], [0, 0, 0]), ([[1, 1, 0], [0, 0, 1]], [0, 0])], "Relu").SerializeToString()
HEAD = "; a comment (\n" + "".join(f"(declare-const {name} Real)\n" for name in ("X_0", "X_1", "Y_0", "Y_1"))
BOX = "(assert (<= X_0 0.5))\n(assert (>= X_0 (- 1)))\n(assert (and (>= X_1 -2e-1) (<= X_1 .25)))\n"
BOXES = "(assert (or (and (<= -3 X_0) (<= X_0 -2) (<= 0 X_1 1)) (and (>= X_0 1) (<= X_0 2) (<= 0 X_1 1))))"


def source(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "my property.vnnlib").write_bytes(text.encode(encoding))
    return from_file(path, {"g": MODEL})


@pytest.mark.parametrize(
    ("assertions", "verdict"),
    [
        (BOX + "(assert (>= Y_0 1.001))", "proved"),
        (BOX + "(assert (>= Y_0 1))", "refuted"),
        (BOX + "(assert (> Y_0 1))", "proved"),
        (BOX + "(assert (>= Y_0 0.9)) (assert (>= Y_1 Y_0))", "proved"),
        (BOX + "(assert (or (and (>= Y_0 2)) (and (> Y_1 Y_0))))", "refuted"),
        (BOX + "(assert (not (< (- Y_0 (* 2 Y_1) 1) (/ 1 100))))", "proved"),
        (BOXES + "(assert (<= Y_0 0.99))", "proved"),
        (BOXES + "(assert (>= Y_0 2.99))", "refuted"),
        ("(assert (or (and (>= X_0 1) (<= X_0 2) (<= Y_0 0.5)) (and (>= X_0 0) (<= X_0 1) (>= Y_0 1.5))))", "proved"),
    ],
)
def test_a_property_holds_if_nothing_is_unsafe(tmp_path, assertions, verdict):
    (task,) = source(tmp_path, HEAD + assertions + "(check-sat)").tasks
    assert check_task(task, {}, Options(60)).verdict == verdict


def test_a_witness_is_an_unsafe_input(tmp_path):
    (path := tmp_path / "p.vnnlib").write_bytes(
        (HEAD + BOX + "(assert (>= Y_0 0.99))").replace("\n", "\r\n").encode("utf-8-sig")
    )
    (result,) = check(path, networks={"g": MODEL}, jobs=1, timeout=60).claims
    assert -1 <= Fraction(result.witness["X0"]) <= Fraction("-0.99")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEAD + "(assert (<= Y_0 1)", ":6:1: this bracket is never closed"),
        (HEAD + "(assert (<= Y_0 1)))", ":6:20: this bracket closes nothing"),
        (HEAD + "(assert (<= Y_2 1))", ":6:13: Y_2 is not a number"),
        (HEAD + "(assert (<= Y_0 pi))", "pi is not a number"),
        (HEAD + "(assert (=> Y_0 1))", "a comparison"),
        (HEAD + "(declare-const X_2 Real)(assert (<= Y_0 1))", "the network has 2 inputs"),
        (HEAD + "(declare-const n Int)", "only real inputs and outputs"),
        (HEAD + BOX, "no assertion speaks of an output"),
        ("(declare-network f)", "VNN-LIB 1"),
        ("(" * 1000, "nested"),
        ("", "the network has 2 inputs"),
    ],
)
def test_mistakes_are_named(tmp_path, text, complaint):
    with pytest.raises(InputError) as caught:
        source(tmp_path, text)
    assert complaint in str(caught.value)


def test_a_property_needs_its_network(tmp_path):
    with pytest.raises(InputError, match=r"--network g=model\.onnx"):
        from_file(tmp_path / "p.vnnlib")
