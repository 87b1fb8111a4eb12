"""Experiments that train, as claims files state them."""

import re
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from lemmacheck.verify import InputError, check
from lemmacheck.verify.run.sources import from_file

FILE = """\
[claims.fit]
show = "median(rmse) <= 0.1"
[claims.fit.experiment]
target = "sin(x)"
domain = "0 <= x <= 1"
model = "mlp:1-3-1:tanh"
protocol = { optimiser = "sgd", epochs = 0 }
seeds = 20
"""
needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="the extra train is not installed")


def written(folder, text):
    (folder / "claims.toml").write_text(text)
    return folder / "claims.toml"


@pytest.mark.parametrize(
    ("old", "new", "line", "phrase"),
    [
        ("seeds = 20", "seed = 20", 8, "did you mean seeds?"),
        ("seeds = 20", "seeds = 0", 8, "from 1 to 1,000,000"),
        ("seeds = 20", "seeds = 2.5", 8, "a whole number"),
        ("seeds = 20", "epochs = 20", 8, "put it in the protocol"),
        ("seeds = 20", 'expect = "unknown"', 8, "it belongs to the claim"),
        ("seeds = 20", "error_rate = 0.95", 8, "1 in 1,000 is 0.001"),
        ("seeds = 20", "points = 1", 8, "between 2 and"),
        ("seeds = 20", "over = { a = [1], b = [2] }", 8, "put the others in `sweep`"),
        ("seeds = 20", "over = { width = [1, 2] }", 8, "nothing depends on width"),
        ("seeds = 20", "methods = { a = { modle = 'kan:1-1' } }", 8, "did you mean model?"),
        ("seeds = 20", "methods = { a = {}, b = {} }", 2, "write rmse(a)"),
        ("seeds = 20", "inputs = ['x', 'x^2']", 6, "inputs is 1, but should be 2"),
        ("optimiser", "optimizr", 7, "did you mean optimiser?"),
        ('"sgd"', '"newton"', 7, "choose from: sgd"),
        ("epochs = 0", "rollback = 1", 7, "true or false"),
        ("epochs = 0", "epochs = 1.5", 7, "whole number"),
        ("1-3-1", "1-{n}-1", 6, "n has no value"),
        ("tanh", "tan", 6, "not an activation"),
        ('model = "mlp:1-3-1:tanh"', "", 3, "has no model"),
        ("0 <= x <= 1", "x >= 0", 5, "no bounded range"),
        ("sin(x)", "sin(x", 4, "close it with )"),
        ("rmse", "rmes", 2, "did you mean rmse?"),
        ("median(rmse)", "rmse", 2, "differs from run to run"),
        ("median", "medain", 2, "did you mean median?"),
        ("median(rmse)", "median(mean(rmse))", 2, "cannot stand inside"),
        ("median(rmse)", "quantile(rmse, 90)", 2, "write 90% as 0.9"),
        ("median(rmse)", "order(rmse)", 2, "over = {"),
        ("median(rmse)", "rate(rmse)", 2, "order(median("),
        ("median(rmse)", "P[1 < 2]", 2, "nothing is measured"),
        ("median(rmse)", "pi", 2, "says nothing about the runs"),
        ("median(rmse) <= 0.1", "compatible(11, 10, rmse < 1)", 2, "not a count"),
        ("show", 'expect = "proved"\nshow', 2, "never proved"),
        ("show", 'cite = "Someone"\nshow', 2, "takes no cite"),
        ("show", 'given = "x < 1"\nshow', 2, "has a domain already"),
        ("show", "sweep = { d = [1, 2] }\nshow", 2, "nothing depends on d"),
        ("[claims.fit.experiment]\n", "", 3, "put it under a line [claims.fit.experiment]"),
        ("[claims.fit.experiment]", 'experiment = "sin"\n[experiments.sine]', 3, "did you mean sine?"),
        (
            '[claims.fit.experiment]\ntarget = "sin(x)"',
            'experiment = "s"\n[experiments.s]\ntarget = "y"',
            6,
            "y has no",
        ),
    ],
)
def test_a_mistake_is_placed_and_explained(tmp_path, old, new, line, phrase):
    with pytest.raises(InputError) as caught:
        from_file(written(tmp_path, FILE.replace(old, new)))
    assert (caught.value.at.line, phrase in str(caught.value)) == (line, True), str(caught.value)


def test_without_the_extra_the_other_claims_still_run(tmp_path):
    written(tmp_path, FILE + '[claims.other]\nshow = "1 < 2"')
    program = "import sys; sys.modules['torch'] = None; from lemmacheck.verify.commands import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "check", "claims.toml"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 1
    assert re.search(rb"error +fit.*\n.*training needs torch: install .* extra train", done.stdout)
    assert re.search(rb"proved +other", done.stdout)


def test_reading_loads_no_torch(tmp_path):
    program = "import sys, pathlib; from lemmacheck.verify.run import runner, sources;"
    program += "sources.from_file(pathlib.Path(sys.argv[1])); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, written(tmp_path, FILE)]).returncode == 0


@needs_torch
def test_the_measurements_are_the_errors_at_and_between_the_points(tmp_path):
    from lemmacheck.numerics.training.protocol import Protocol
    from lemmacheck.numerics.training.runs import train

    (task,) = from_file(written(tmp_path, FILE.replace("sin(x)", "x^2") + "points = 3")).tasks
    found = task.plan.trials["", 0].code(range(5, 9), "cpu")
    x = np.array([0, 0.5, 1, 0.25, 0.75])
    models = train("mlp:1-3-1", x[:3], x[:3] ** 2, Protocol(optimiser="sgd", epochs=0), runs=range(5, 9), device="cpu")
    errors = np.abs(models.predict(x)[:, :, 0] - x**2)
    assert found["train_mae"] == pytest.approx(errors[:, :3].mean(axis=1))
    assert found["between_max_error"] == pytest.approx(errors[:, 3:].max(axis=1))
    assert found["rmse"] == pytest.approx(np.sqrt((errors**2).mean(axis=1)))
    assert found["relative_mae"] == pytest.approx(errors.mean(axis=1) / 0.3)


@needs_torch
def test_diverged_runs_fail(tmp_path):
    text = FILE.replace("epochs = 0", "epochs = 60, rate = 1e6")
    (result,) = check(written(tmp_path, text), jobs=1, timeout=120).claims
    assert (result.verdict, result.experiment.diverged, result.comparison.measured.text) == ("contradicted", 20, "inf")
