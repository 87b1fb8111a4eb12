"""Nothing that search is handed can be changed so as to vouch for a step."""

import ast
import re
from pathlib import Path

import pytest
from flint import arb
from samples import case, formula, statement, term

import lemmacheck.verify
from lemmacheck.numerics.certified.interval import Interval
from lemmacheck.numerics.certified.quadratic_models import layout
from lemmacheck.verify.trusted.kernel.batched.layers import layers_of
from lemmacheck.verify.trusted.kernel.rules.cones import Cutter
from lemmacheck.verify.trusted.kernel.rules.paving import MODEL, NARROW, PLAIN, SPLIT, Paver
from lemmacheck.verify.trusted.kernel.rules.sieve import Sieving
from lemmacheck.verify.trusted.terms.calculus import rough, undefined, untrue
from lemmacheck.verify.trusted.terms.logic import all_of, negate
from lemmacheck.verify.trusted.terms.tree import ONE, variable

X = variable("x")
NARROWER = Interval(arb(0), arb(0.25))
FALSE_CLAIM = statement("sin(x) + x^2 - x <= 1", "0 <= x <= 3")
FAILURE = FALSE_CLAIM.where_false(FALSE_CLAIM.links[0])
SQUARE = case("x*y > 1/2", "0 <= x <= 1", "0 <= y <= 1")
NETWORK = term(" + ".join(f"relu({k}*x + y - {k})" for k in range(2, 20)))


def paver(*moves):
    made = Paver(FAILURE, 64)
    assert all(map(made.attempt, moves))
    return made


def put(container, key, value):
    container[key] = value


TAMPERINGS = {
    "the first box": lambda: put(paver().box.ranges, X, NARROWER),
    "a half of a box": lambda: put(paver((SPLIT, 0, 1, 0)).box.ranges, X, NARROWER),
    "a narrowed box": lambda: put(paver((NARROW,)).box.ranges, X, NARROWER),
    "an end of a range": lambda: setattr(paver().box.ranges[X], "hi", arb(0.25)),
    "a Taylor model": lambda: put(paver((MODEL, 2, 0, 4)).box.model.terms, 0, arb(9)),
    "the slopes": lambda: put(paver().slopes(FAILURE.facts[-1].args[0]), X, NARROWER),
    "a paver's variables": lambda: setattr(paver(), "variables", ()),
    "the open cones": lambda: setattr(Cutter(SQUARE, SQUARE.facts[0]), "open", []),
    "a sieve's end": lambda: setattr(Sieving(SQUARE), "is_finished", True),
    "a case's facts": lambda: setattr(FAILURE, "facts", ()),
    "a case's emptiness": lambda: setattr(FAILURE, "is_evidently_empty", True),
    "a case's bounds": lambda: FAILURE.bounds(X, 1).clear(),
    "a case's enclosure": lambda: setattr(FAILURE.enclose(X), "hi", arb(0.25)),
    "a term": lambda: setattr(term("sin(x)"), "args", (ONE,)),
    "the layers": lambda: layers_of((NETWORK,)).clear(),
    "a layer's weights": lambda: put(next(iter(layers_of((NETWORK,)).values())).weights, 0, 0),
    "the layout of a model": lambda: put(layout(2)[0], 0, 1),
}


@pytest.mark.parametrize("name", TAMPERINGS)
def test_what_search_is_handed_is_read_only(name):
    with pytest.raises((AttributeError, TypeError, ValueError), match=r"assign|read-only|attribute|immutable|setter"):
        TAMPERINGS[name]()
    assert not paver().attempt((PLAIN,))


def test_a_cones_polynomial_is_a_copy():
    cutter = Cutter(SQUARE, SQUARE.facts[0])
    shown = cutter.polynomial()
    shown.isub(cutter.polynomial())
    assert shown.is_zero()
    assert not cutter.attempt(())


def is_own(holder, path):
    """Whether it is `self`, or a class of the same file."""
    return ast.unparse(holder) == "self" or f"class {ast.unparse(holder)}" in path.read_text("utf-8")


def test_nothing_outside_the_wall_reaches_for_a_private_attribute():
    """Those of the kernel's objects are all that guards what has been checked."""
    root, reached = Path(lemmacheck.verify.__file__).parent, []
    kernel = (ast.walk(ast.parse(path.read_bytes())) for path in (root / "trusted" / "kernel").rglob("*.py"))
    private = {node.attr for nodes in kernel for node in nodes if isinstance(node, ast.Attribute)}
    private = {name for name in private if name.startswith("_") and not name.startswith("__")} - {"_replace"}
    for path in (path for path in root.rglob("*.py") if "trusted" not in path.parts):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Attribute) and node.attr in private and not is_own(node.value, path):
                reached.append(f"{path.name}:{node.lineno}")
    assert "_checked" in private
    assert reached == []


def test_search_opens_no_other_objects_dictionary():
    """A sequent keeps what it knows there, and the premises of an inference are remembered by sequent."""
    paths = list((Path(lemmacheck.verify.__file__).parent / "search").rglob("*.py"))
    opening = re.compile(r"\bvars\((?!self\))|__dict__|__setattr__")
    assert paths and [path.name for path in paths if opening.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("doubt", [undefined(term("1/x")), untrue(formula("x > 0")), rough(term("abs(x)"), X.free)])
def test_a_doubt_is_not_a_formula(doubt):
    for misuse in (negate, all_of, bool):
        with pytest.raises((AttributeError, TypeError)):
            misuse(doubt)
    assert case("x >= 0").may_hold(doubt)
    assert case("x > 1").adding(doubt).is_evidently_empty
