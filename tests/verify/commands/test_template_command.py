import json
import subprocess
import sys
from random import Random

import pytest

PARITY = "a,b,c,y\n" + "".join(f"{n & 1},{n >> 1 & 1},{n >> 2},{n.bit_count() % 2}\n" for n in range(8))


@pytest.fixture
def template(tmp_path):
    def run(text, *options):
        sample, answer = tmp_path / "sample.csv", tmp_path / "answer.json"
        if text is not None:
            sample.write_text(text, encoding="utf-8")
        start = [sys.executable, "-c", "from lemmacheck.verify.commands import main; main()"]
        done = subprocess.run([*start, "template", sample, "--json", answer, *options], capture_output=True, text=True)
        return done, json.loads(answer.read_text()) if answer.exists() else None

    return run


@pytest.mark.parametrize(("eta", "significant"), [("93/256", False), ("0.37", True)])
def test_parity(template, eta, significant):
    done, answer = template(PARITY, "--field", "gf2", "--eta", eta)
    assert done.returncode == 0
    assert "y = a + b + c" in done.stdout and "proved minimal" in done.stdout
    assert (answer["k"], answer["minimal"], answer["capacity_bound"]) == (3, True, 8)
    assert (answer["chance"]["bound"], answer["chance"]["significant"]) == ("0.364", significant)


def test_decimals_from_a_spreadsheet_are_exact(template):
    text = "\ufeffMeasurements;;\r\narea;side;note\r\n0,31;0,1;ok\r\n0,34;0,2;\r\n0,39;0,3;\r\n1,3;1;\r\n4,3;2;\r\n"
    _, answer = template(text, "--field", "rational", "--rank", "3", "--label", "area", "--ignore", "note")
    assert (answer["polynomial"], answer["minimal"]) == ("3/10 + side^2", True)


def test_a_rank_too_low_to_fit(template):
    done, answer = template(PARITY, "--field", "rational", "--rank", "2")
    assert done.returncode == 1 and "raise --rank" in done.stdout
    assert (answer["k"], answer["minimal"], answer["fits"]) == (None, False, False)


def test_a_time_out_gives_the_best_found_and_a_lower_bound(template):
    random = Random(0)
    rows = (",".join(f"{n:012b}{random.getrandbits(1)}") for n in random.sample(range(4096), 150))
    done, answer = template("\n".join(rows), "--field", "gf2", "--rank", "3", "--timeout", "2")
    assert done.returncode == 1 and "best found" in done.stdout
    assert not answer["minimal"]
    assert 1 <= answer["lower_bound"] < answer["k"] == len(answer["terms"])


def test_a_time_out_stops_one_long_elimination(template):
    random = Random(0)
    rows = (",".join(f"{random.random():.15f}" for _ in range(3)) for _ in range(300))
    done, answer = template("\n".join(rows), "--field", "rational", "--rank", "30", "--timeout", "1")
    assert done.returncode == 1 and "the time ran out" in done.stdout
    assert (answer["k"], answer["minimal"]) == (None, False)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (None, [], "No such file"),
        (PARITY + "1,0,0,0\n", [], "rows 3 and 10 have equal inputs and different labels"),
        ("a,y\n2,1\n", [], "row 2, column a: the value is 2"),
        ("a;y\n1,000;1\n", [], "--decimal"),
        ("0," * 40 + "1\n", ["--rank", "20"], "lower --rank"),
        (PARITY, ["--eta", "2"], "--eta"),
        (PARITY, ["--timeout", "0"], "time-out"),
    ],
)
def test_bad_input_exits_with_its_cause(template, text, options, message):
    done, answer = template(text, "--field", "gf2", *options)
    assert (done.returncode, answer) == (2, None)
    assert message in done.stderr and "Traceback" not in done.stderr
