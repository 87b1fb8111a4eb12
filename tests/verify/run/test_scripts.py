"""Python claims files in several folders never get one another's code."""

import pytest
from command_line import lemmacheck

HEAD = "from lemmacheck.verify import Claim, Experiment\n"
CLAIM = 'claim = Claim("c", show="v < 2", computed={"v": value})\n'
OWN_CODE = """
def value():
    return {0}
def trial(seeds, device):
    return {{"error": [{0}] * len(seeds)}}
experiment = Claim("e", show="median(error) < 2", experiment=Experiment(trial=trial, seeds=20))
"""


@pytest.mark.parametrize(
    "code",
    [
        "from helpers import value",
        "def value():\n    import helpers\n    return helpers.value()",
        "from via_{} import value",
    ],
    ids=["at the top", "in a function", "through a neighbour"],
)
def test_neighbours_with_one_name_are_refused(tmp_path, code):
    for name, value in (("a", 1), ("b", 7)):
        (folder := tmp_path / name).mkdir()
        (folder / "helpers.py").write_text(f"def value(): return {value}")
        (folder / f"via_{name}.py").write_text("from helpers import value")
        (folder / "claims.py").write_text(f"{HEAD}{code.format(name)}\n{CLAIM}")
    done = lemmacheck(tmp_path, "check", "a/claims.py", "b/claims.py")
    assert (done.returncode, done.stdout) == (2, "")
    assert "b/claims.py: `helpers` would be" in done.stderr


@pytest.mark.parametrize("spawn", ["", "1"])
def test_files_with_one_name_keep_their_own_code(tmp_path, spawn):
    for name, value in (("a", 1), ("b", 7)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "claims.py").write_text(HEAD + OWN_CODE.format(value) + CLAIM)
    done = lemmacheck(tmp_path, "check", "a/claims.py", "b/claims.py", "--jobs", "1", LEMMACHECK_SPAWN=spawn)
    verdicts = [line.split()[1] for line in done.stdout.splitlines() if line.startswith(("ok", "FAIL"))]
    assert verdicts == ["supported", "proved", "contradicted", "refuted"]
