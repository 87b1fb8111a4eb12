"""An experiment, parsed: what is run, and what is asserted of it."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pickle import PicklingError
from typing import Any, NamedTuple
from uuid import uuid4

from lemmacheck.reports.record import Runs
from lemmacheck.verify.experiments import setups
from lemmacheck.verify.experiments.notation import Assertion, Vocabulary, parse_assertion, with_parameters
from lemmacheck.verify.experiments.setups import SETUP_KEYS, Setup, StatedSetting, as_python, read_number
from lemmacheck.verify.experiments.training import MEASUREMENTS
from lemmacheck.verify.runtime.code import name_of
from lemmacheck.verify.trusted.claims import sweeps
from lemmacheck.verify.trusted.claims.definitions import body_of
from lemmacheck.verify.trusted.claims.formulas import as_text, listed, parsed
from lemmacheck.verify.trusted.claims.model import Claim, Experiment, InputError, Place
from lemmacheck.verify.trusted.syntax import reading
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.names import canonical
from lemmacheck.verify.trusted.syntax.scope import Definition, Scope
from lemmacheck.verify.trusted.syntax.transcribing import names_in
from lemmacheck.verify.trusted.terms.tree import Expr, variable
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import as_decimal, brief, to_text
from lemmacheck.verify.trusted.written.tree import Term

MOST_SEEDS = 1_000_000
_MOST_PLACES = 200
_ERROR_RATES = (1e-12, 0.5)
_FOREIGN_KEYS = ("cite", "witness", "constant", "exists", "computed")

Code = Callable[..., Mapping[str, Any]]
Points = list[dict[str, Expr]]  # the parameters at each place on the axis


class Trial(NamedTuple):
    code: Code  # of the seeds and the device
    key: str  # the same for claims that can share its runs
    is_built_in: bool


@dataclass(frozen=True)
class ExperimentPlan:
    assertion: Assertion
    vocabulary: Vocabulary
    trials: Mapping[tuple[str, int], Trial]  # by method and place on the axis, which are "" and 0 if there is none
    seeds: int
    error_rate: float
    protocol: dict[str, str]
    curves: bool

    @property
    def places(self) -> range:
        return range(max(len(self.vocabulary.places), 1))

    @property
    def runs(self) -> Runs:
        """Before any is made."""
        axis, places = self.vocabulary.axis, self.vocabulary.places
        return Runs(
            seeds=self.seeds,
            error_rate=self.error_rate,
            protocol=self.protocol,
            methods=list(self.vocabulary.methods),
            over={} if axis is None else {axis.value: [to_text(as_decimal(place)) for place in places]},
        )

    def point(self, place: int | None) -> dict[str, str]:
        axis, places = self.vocabulary.axis, self.vocabulary.places
        return {} if axis is None or place is None else {axis.value: to_text(as_decimal(places[place]))}


def _place_of(experiment: Experiment, claim: Place) -> Place:
    return experiment.place or (*claim, "experiment")


def _check_keys(claim: Claim, experiment: Experiment, place: Place) -> None:
    if not isinstance(experiment, Experiment):
        raise InputError("this should be an Experiment", (*place, "experiment"), suggestion="write Experiment(...)")
    for key in filter(partial(getattr, claim), _FOREIGN_KEYS):
        raise InputError(f"an experiment takes no {key}", (*place, key))
    if claim.expect in ("proved", "refuted", "ill-posed", "assumed"):
        advice = "write supported, contradicted or unknown"
        raise InputError(f"an experiment is never {claim.expect}", (*place, "expect"), suggestion=advice)
    inner = _place_of(experiment, place)
    if type(experiment.seeds) is not int or not 1 <= experiment.seeds <= MOST_SEEDS:
        raise InputError(f"the number of seeds must be a whole number from 1 to {MOST_SEEDS:,}", (*inner, "seeds"))
    if not _ERROR_RATES[0] <= experiment.error_rate <= _ERROR_RATES[1]:
        message = "the error rate must lie between {:g} and {:g}".format(*_ERROR_RATES)
        raise InputError(message, (*inner, "error_rate"), suggestion="1 in 1,000 is 0.001")
    for key in filter(partial(getattr, experiment), SETUP_KEYS if experiment.trial else ()):
        if key != "protocol":
            advice = "describe what it does in `protocol`"
            raise InputError(f"an experiment with a trial takes no {key}", (*inner, key), suggestion=advice)
    if experiment.trial and len(listed(claim.given)) > len(claim.sweep):
        raise InputError("an experiment with a trial takes no given", (*place, "given"))
    for name in experiment.methods:
        if not name.isidentifier() or canonical(name) != name:
            advice = "use letters, and digits with no underscore before them"
            raise InputError(f"{name!r} cannot name a method", (*inner, "methods", name), suggestion=advice)


def _axis(experiment: Experiment, scope: Scope, place: Place) -> tuple[str, list[Expr]]:
    if not experiment.over:
        return "", []
    (name, stated), *others = experiment.over.items()
    if others:
        raise InputError("an experiment runs over one parameter", place, suggestion="put the others in `sweep`")
    if canonical(name) in scope or parsed(reading.parse_term, name, (*place, name)).op != "var":
        raise InputError(f"{name} has a meaning already", (*place, name))
    values = sweeps.listed_values(stated.tolist() if hasattr(stated, "tolist") else stated, (*place, name))
    if len(values) > _MOST_PLACES:
        raise InputError(f"an experiment runs over at most {_MOST_PLACES} values", (*place, name))
    return name, sorted({read_number(value, scope, (*place, name)) for value in values}, key=as_python)


def _own_trial(code: Code, arguments: Mapping[str, Any]) -> Trial:
    import cloudpickle

    bound, key = partial(code, **arguments), uuid4().hex
    with suppress(TypeError, PicklingError):
        key = sha256(cloudpickle.dumps(bound)).hexdigest()
    return Trial(bound, key, is_built_in=False)


def _setups(claim: Claim, experiment: Experiment, place: Place) -> dict[str, Setup]:
    inner, own_givens = _place_of(experiment, place), listed(claim.given)[: -len(claim.sweep) or None]
    stated = {key: value for key in SETUP_KEYS if (value := getattr(experiment, key)) not in (None, "", (), [])}
    shared = setups.gathered(stated, inner)
    if own_givens and "domain" in shared:
        raise InputError("the experiment has a domain already", (*place, "given"), suggestion="keep one of the two")
    if own_givens:
        shared["domain"] = StatedSetting(own_givens, (*place, "given"))
    return {
        name: shared | setups.gathered(changes, (*inner, "methods", name))
        for name, changes in (experiment.methods or {"": {}}).items()
    }


def _merged(words: Mapping[str, Mapping[str, object]]) -> dict[str, str]:
    """What all methods share, and then what sets each apart."""
    first = next(iter(words.values()))
    shared = {key: str(value) for key, value in first.items() if all(w.get(key) == value for w in words.values())}
    apart = {name: [f"{key} {value}" for key, value in own.items() if key not in shared] for name, own in words.items()}
    return shared | {f"method {name}": ", ".join(own) for name, own in apart.items() if own}


def _definitions(texts: list[str], scope: Scope) -> dict[str, str]:
    """Written out, so that a change to one is a change to the protocol."""
    names = set[str]()
    for text in texts:
        with suppress(FormulaError):
            names |= names_in(text, scope)
    used = {name: entry for name in sorted(names) if isinstance(entry := scope.get(name), Definition | Term)}
    bodies = {name: entry if isinstance(entry, Term) else body_of(entry, scope) for name, entry in used.items()}
    return {f"definition of {name}": brief(meaning(body), 500) for name, body in bodies.items()}


class _Made(NamedTuple):
    """For one method."""

    trials: list[Trial]  # along the axis
    words: Mapping[str, object]


def _own_trials(experiment: Experiment, code: Code, points: Points) -> dict[str, _Made]:
    parameters = [{name: as_python(value) for name, value in point.items()} for point in points]
    return {
        method: _Made(
            [_own_trial(code, {**each, **arguments}) for each in parameters],
            {"trial": name_of(code), **experiment.protocol, **arguments},
        )
        for method, arguments in (experiment.methods or {"": {}}).items()
    }


def _trainings(setup: Setup, scope: Scope, points: Points, place: Place) -> _Made:
    trainings = [setups.read_training(setup, with_parameters(scope, point), place) for point in points]
    words = setups.in_words(setup, trainings[0])
    words |= _definitions([words.get(key, "") for key in ("target", "domain", "inputs")], scope)
    return _Made([Trial(training, training.key, is_built_in=True) for training in trainings], words)


def _refuse_idle(parameters: Mapping[str, Place], texts: list[str]) -> None:
    """A parameter that changes nothing was meant to stand somewhere."""
    used = {canonical(word) for text in texts for word in re.findall(r"[^\W\d]\w*", text)}
    for name, place in parameters.items():
        if canonical(name) not in used:
            advice = f'use it, as in model = "mlp:1-{{{name}}}-1:tanh" or points = "{name}"'
            raise InputError(f"nothing depends on {name}", place, suggestion=advice)


def read_plan(
    claim: Claim, experiment: Experiment, paper_scope: Scope, at: Mapping[str, str], place: Place
) -> ExperimentPlan:
    """`at` is the point of the claim's sweep."""
    _check_keys(claim, experiment, place)
    inner, show = _place_of(experiment, place), as_text(claim.show or "", (*place, "show"))
    swept = {name: read_number(at[canonical(name)], paper_scope, place) for name in claim.sweep}
    scope = with_parameters(paper_scope, swept)
    axis, places = _axis(experiment, scope, (*inner, "over"))
    points = [{**swept, axis: value} for value in places] or [swept]
    if experiment.trial:
        made = _own_trials(experiment, experiment.trial, points)
    else:
        stated = _setups(claim, experiment, place)
        made = {method: _trainings(setup, paper_scope, points, inner) for method, setup in stated.items()}
        texts = [show, *(str(text) for each in made.values() for text in each.words.values())]
        _refuse_idle(dict.fromkeys(swept, (*place, "sweep")) | ({axis: (*inner, "over")} if axis else {}), texts)
    measurements = None if experiment.trial else MEASUREMENTS
    vocabulary = Vocabulary(
        measurements, tuple(experiment.methods), variable(canonical(axis)) if axis else None, places
    )
    assertion = parsed(partial(parse_assertion, scope=scope, vocabulary=vocabulary), show, (*place, "show"))
    named = {column.method for column in assertion.columns.values()}
    made = {method: each for method, each in made.items() if method in named}
    trials = {(method, k): trial for method, each in made.items() for k, trial in enumerate(each.trials)}
    protocol = _merged({method: each.words for method, each in made.items()})
    return ExperimentPlan(
        assertion, vocabulary, trials, experiment.seeds, experiment.error_rate, protocol, experiment.curves
    )
