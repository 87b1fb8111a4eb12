"""From an experiment's target, model and protocol, as stated, to what is trained."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.numerics.training.architecture import Architecture, parse_architecture
from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.verify.experiments.targets import TrainingTarget, read_target
from lemmacheck.verify.experiments.training import Training
from lemmacheck.verify.search.sampling.floats import values_at
from lemmacheck.verify.trusted.claims.formulas import as_text, did_you_mean, listed, read_constant
from lemmacheck.verify.trusted.claims.model import InputError, Place
from lemmacheck.verify.trusted.syntax.scope import Scope
from lemmacheck.verify.trusted.terms.tree import Expr, integer_value
from lemmacheck.verify.trusted.written.lowering import meaning

SETUP_KEYS = ("target", "domain", "inputs", "model", "points", "protocol")
PROTOCOL_KEYS = tuple(each.name for each in fields(Protocol))
_POINTS_ON_A_LINE, _POINTS_IN_SPACE = 200, 1000
_MOST_POINTS = 1_000_000


class StatedSetting(NamedTuple):
    value: Any
    place: Place


Setup = dict[str, StatedSetting]  # with the protocol's keys among the others


def _text(value: Any, place: Place = ()) -> str:
    """No verdict here is exact, so floats and NumPy's numbers serve too."""
    return str(value) if isinstance(value, float | np.number) else as_text(value, place)


def read_number(value: Any, scope: Scope, place: Place) -> Expr:
    return meaning(read_constant(_text(value, place), scope, place))


def as_python(number: Expr) -> int | float:
    whole = integer_value(number)
    return float(values_at(number, [], np.empty((0, 1)))[0]) if whole is None else whole


def gathered(table: Mapping[str, Any], place: Place) -> Setup:
    """A method may put the protocol's keys beside the others."""
    setup: Setup = {}
    for key, value in table.items():
        if key == "protocol":
            if isinstance(value, Protocol):
                value = {name: getattr(value, name) for name in PROTOCOL_KEYS}
            if not isinstance(value, Mapping):
                advice = 'write protocol = { optimiser = "adam", epochs = 100 }'
                raise InputError("this should be a table", (*place, key), suggestion=advice)
            for name in value.keys() - PROTOCOL_KEYS:
                advice = "put it beside the protocol" if name in SETUP_KEYS else did_you_mean(name, PROTOCOL_KEYS)
                raise InputError(f"unknown key {name!r}", (*place, key, name), suggestion=advice)
            setup |= {name: StatedSetting(each, (*place, key, name)) for name, each in value.items()}
        elif key in (*SETUP_KEYS, *PROTOCOL_KEYS):
            setup[key] = StatedSetting(value, (*place, key))
        else:
            advice = did_you_mean(key, (*SETUP_KEYS, *PROTOCOL_KEYS))
            raise InputError(f"unknown key {key!r}", (*place, key), suggestion=advice)
    return setup


@contextmanager
def _blamed_on(place: Place) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error), place) from None


def _whole(stated: StatedSetting, scope: Scope) -> int:
    if (value := integer_value(read_number(stated.value, scope, stated.place))) is None:
        raise InputError(f"{stated.value} is not a whole number", stated.place)
    return value


def _architecture(model: StatedSetting, scope: Scope) -> Architecture:
    """Sizes in braces are formulas."""
    with _blamed_on(model.place):
        return parse_architecture(
            re.sub(r"\{(.*?)\}", lambda found: str(_whole(model._replace(value=found[1]), scope)), str(model.value))
        )


def _setting(key: str, stated: StatedSetting, scope: Scope) -> Any:
    """Of the same kind as its default. A number may be a formula in the parameters."""
    default = getattr(Protocol, key)
    if isinstance(default, str):
        return str(stated.value).lower()
    if isinstance(default, bool) != isinstance(stated.value, bool):
        raise InputError(f"this should be {'true or false' if isinstance(default, bool) else 'a number'}", stated.place)
    if isinstance(default, bool) or stated.value is default:
        return stated.value
    return as_python(read_number(stated.value, scope, stated.place))


def _protocol(setup: Setup, scope: Scope) -> Protocol:
    """Built up key by key, so that a mistake is blamed on the key that brought it in."""
    settings: dict[str, Any] = {}
    for key in filter(setup.__contains__, PROTOCOL_KEYS):
        settings[key] = _setting(key, setup[key], scope)
        with _blamed_on(setup[key].place):
            Protocol(**settings)
    return Protocol(**settings)


def _target(formulas: StatedSetting, domain: StatedSetting, scope: Scope) -> TrainingTarget:
    try:
        return read_target(formulas.value, domain.value, scope)
    except InputError as error:
        error.move_to((*(formulas if error.place[:1] == ("target",) else domain).place, *error.place[1:]))
        raise


def read_training(setup: Setup, scope: Scope, place: Place) -> Training:
    for key, example in (("target", "sin(x)"), ("model", "mlp:1-8-1:tanh"), ("domain", "0 <= x <= 1")):
        if key not in setup:
            raise InputError(f"the experiment has no {key}", place, suggestion=f'add {key} = "{example}"')
    target, model = _target(setup["target"], setup["domain"], scope), setup["model"]
    inputs = _target(setup["inputs"], setup["domain"], scope) if "inputs" in setup else None
    architecture, fed = _architecture(model, scope), len(inputs.outputs if inputs else target.variables)
    for what, has, needs in (
        ("inputs", architecture.inputs, fed),
        ("outputs", architecture.outputs, len(target.outputs)),
    ):
        if has != needs:
            raise InputError(f"the number of the model's {what} is {has}, but should be {needs}", model.place)
    points = _POINTS_ON_A_LINE if len(target.variables) == 1 else _POINTS_IN_SPACE
    if "points" in setup and not 2 <= (points := _whole(setup["points"], scope)) <= _MOST_POINTS:
        raise InputError(f"the number of points must lie between 2 and {_MOST_POINTS:,}", setup["points"].place)
    return Training(target, inputs, architecture, _protocol(setup, scope), points)


def in_words(setup: Setup, training: Training) -> dict[str, str]:
    """As stated, with the defaults that apply."""
    defaults = {"points": training.points, **{key: getattr(training.protocol, key) for key in PROTOCOL_KEYS}}
    values = {**dict.fromkeys(SETUP_KEYS), **defaults, **{key: stated.value for key, stated in setup.items()}}
    if training.protocol.optimiser in ("lbfgs", "lm"):
        del values["rate"]
    return {
        key: "yes" if value is True else ", ".join(map(_text, listed(value)))
        for key, value in values.items()
        if value is not None and value is not False and (value != 0 or key == "epochs")
    }
