"""The plugin, in a project that is not this one."""

import subprocess
import sys

import pytest
from onnx_models import mlp_of

CLAIMS = """
[claims.true]
show = "x^2 >= 0"
[claims.false]
show = "x^2 > 0"
[claims.cited]
cite = "Someone"
"""


@pytest.fixture
def run(tmp_path):
    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        command = [sys.executable, "-m", "pytest", "-v", "-p", "no:hypothesispytest", "-p", "no:xdist", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_one_test_a_claim(run):
    files = {"claims.toml": CLAIMS, "other.toml": CLAIMS, "test_settings.toml": "a = 1"}
    files["test_code.py"] = (
        "from lemmacheck.verify import assert_proved\ndef test_it():\n assert_proved('y < 1', 'y <= 1')"
    )
    output = run(files)
    for phrase in ("claims.toml::true PASSED", "witness: x = 0", "witness: y = 1", "2 failed, 1 passed, 1 skipped"):
        assert phrase in output


def test_named_files_and_mistakes(run):
    files = {"paper.tex": "% lemmacheck\n\\[ 1 < 2 \\label{eq} \\]", "bad.toml": '[claims.a]\nshow = "1 <"'}
    output = run(files, "paper.tex", "bad.toml", "--continue-on-collection-errors")
    assert "paper.tex::eq PASSED" in output
    assert "bad.toml:2:12: the formula ends too early" in output


@pytest.mark.parametrize("setting", ["lemmacheck_device=tpu", "lemmacheck_timeout=soon"])
def test_a_wrong_setting(run, setting):
    assert "lemmacheck_timeout or lemmacheck_device: " in run({"claims.toml": CLAIMS}, "-o", setting)


def test_other_projects_load_only_the_hook(run):
    loaded = "[name for name in sys.modules if name.startswith(('lemmacheck.', 'flint'))]"
    test = f"import sys\ndef test_it():\n print('LOADED', {loaded})"
    output = run({"test_it.py": test, "pyproject.toml": ""}, "-s")
    assert "LOADED ['lemmacheck.verify', 'lemmacheck.verify.pytest_plugin']" in output


def test_other_tools_files_are_left_alone(run):
    files = {
        "test_config.toml": '# claims are checked elsewhere\n[token]\nclaims = ["sub"]',
        "test_token.toml": '[claims]\nsub = "someone"\n[claims.roles]\nshow = true',
        "jwt_claims.toml": "[claims.issuer]\nrequired = true",
        "test_broken.toml": "claims = [",
        "test_lemmas.toml": '[claims.a]\nshow = "1 < 2"',
    }
    assert " 1 passed in" in run(files)


def test_a_slip_in_a_claims_file_is_not_passed_over(run):
    files = {"test_a.toml": "[claims.a]\nshow = 1 < 2", "claims.toml": '[claims.a]\nshwo = "1 < 2"'}
    assert "2 errors" in run(files)


def test_a_network_elsewhere_is_read_once_that_is_allowed(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "g.onnx").write_bytes(mlp_of([([[1.0]], [0.0])], "Tanh").SerializeToString())
    files = {"claims.toml": f"[networks]\ng = '{folder}/g.onnx'\n[claims.a]\nshow = 'g(0) < 1'"}
    assert "lemmacheck_allow_read" in run(files)
    files["pytest.ini"] = f"[pytest]\nlemmacheck_allow_read = {folder}\nlemmacheck_memory = 1"
    assert " 1 passed" in run(files)
