"""What is to be fitted, with every mistake found before training starts."""

from collections.abc import Sequence
from typing import NamedTuple

from lemmacheck.numerics.training.architecture import Architecture, parse_architecture
from lemmacheck.reports.wording import counted
from lemmacheck.verify.experiments.targets import TrainingTarget, read_target
from lemmacheck.verify.trusted.claims.formulas import as_text, listed, lowered
from lemmacheck.verify.trusted.claims.model import Formula, InputError
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.written.printing import to_text

MOST_INPUTS, MOST_WEIGHTS = 64, 200_000


class Request(NamedTuple):
    target: TrainingTarget
    formulas: list[str]  # in plain text, one for each output
    given: list[str]
    model: str
    architecture: Architecture

    @property
    def network(self) -> str:
        """A name for it that no variable has."""
        names = ("g" * size for size in range(1, len(self.target.names) + 2))
        return next(name for name in names if all(taken.rstrip("0123456789") != name for taken in self.target.names))

    @property
    def calls(self) -> list[str]:
        suffixes = range(1, len(self.formulas) + 1) if len(self.formulas) > 1 else [""]
        return [f"{self.network}{suffix}({', '.join(self.target.names)})" for suffix in suffixes]

    @property
    def error(self) -> str:
        each = [f"abs({call} - ({formula}))" for call, formula in zip(self.calls, self.formulas, strict=True)]
        return each[0] if len(each) == 1 else f"max({', '.join(each)})"


def _usual_model(inputs: int, outputs: int) -> str:
    return f"mlp:1-{8 * outputs}-{outputs}:tanh" if inputs == 1 else f"kan:{inputs}-{2 * inputs + 1}-{outputs}"


def read_request(formulas: Formula | Sequence[Formula], given: Formula | Sequence[Formula], model: str) -> Request:
    target = read_target(formulas, given, {})
    inputs, outputs = len(target.variables), len(target.outputs)
    model = model or _usual_model(inputs, outputs)
    try:
        architecture = parse_architecture(model)
    except ValueError as error:
        raise InputError(str(error), ("model",)) from None
    if (architecture.inputs, architecture.outputs) != (inputs, outputs):
        variables = f"{counted(inputs, 'variable')} ({', '.join(target.names)})"
        raise InputError(
            f"{model} has {counted(architecture.inputs, 'input')} and {counted(architecture.outputs, 'output')}, but "
            f"the target has {variables} and {counted(outputs, 'formula')}",
            ("model",),
            suggestion=f"try {_usual_model(inputs, outputs)}",
        )
    each_edge = (architecture.grid or 3) + architecture.degree if architecture.family == "kan" else 1
    if inputs > MOST_INPUTS or each_edge * sum((a + 1) * b for a, b in architecture.layers) > MOST_WEIGHTS:
        message = (
            f"the error of a network with over {MOST_INPUTS} inputs or {MOST_WEIGHTS:,} weights cannot be certified"
        )
        raise InputError(message, ("model",))
    written = [(reading.parse_term(text := as_text(formula, ())), text) for formula in listed(formulas)]
    for term, text in written:
        lowered(term, text, ())
    texts = [to_text(term) for term, _ in written]
    return Request(target, texts, [as_text(formula, ()) for formula in listed(given)], model, architecture)
