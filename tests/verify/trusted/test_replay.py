"""A record replays as it was written, and not once it is altered."""

import json
from pathlib import Path

import msgspec
import pytest

from lemmacheck.reports.record import Record
from lemmacheck.reports.storage import to_json
from lemmacheck.verify import Claim, Paper, check
from lemmacheck.verify.run.replaying import replay

PAPER = Paper(
    [
        Claim("proved", show="sin(x) <= x <= square(x) + 1", given="x >= 0"),
        Claim("refuted", show="d <= 40", given=["d in Z", "d >= 1"]),
        Claim("undefined", show="1/x != 0"),
        Claim("vacuous", show="x > 0", given=["x > 1", "x < 0"]),
        Claim("cited", statement="A deep theorem.", cite="Someone"),
        Claim("best", show="log(x) <= C*sqrt(x)", given="x > 0", constant={"C": 1}),
        Claim("enclosed", show="x*sin(x) <= C", given="0 <= x <= 3", constant="C"),
        Claim("hopeless", show="x <= C", constant={"C": 1}),
        Claim("exists", show="n^3 <= 2^n", given=["n in Z", "n >= n0"], exists="n0"),
        Claim("family", show="n*log(n) <= C*n", given=["n in Z", "n >= 1"], exists="C"),
        Claim("instances", show="abs(f(x)) <= L*abs(x)", given="L > 0"),
        Claim("by-lemma", show="f(2) <= 2*L", given="L > 0", uses=["instances"]),
        Claim("exhibit", show="f(x) <= 0", given="L > 0"),
        Claim("induction", show="a(n) <= a(0)", given=["n in Z", "n >= 0"]),
        Claim("computed", show="m >= 2", computed={"m": lambda: 3}),
        Claim("after-computed", show="x^2 >= 0", uses=["computed"]),
        Claim("chain", show="0 <= x^2 <= x <= x + 1"),
        Claim("function-chain", show="f(x) - 1 <= f(x) <= 0", given="L > 0"),
        Claim("gap", show="x^2 + 1 > 0", uses=["refuted"]),
        Claim("notation", show="E[dot(x, x)*X^2] >= 0", given=["x in R^2", "X ~ uniform(0, 1)"]),
    ],
    define={"square(x)": "x^2"},
    functions={"f": ["abs(f(u) - f(v)) <= L*abs(u - v)", "f(0) == 0"], "a": ["a(k + 1) <= a(k)"]},
)
POSITION = {claim.id: k for k, claim in enumerate(PAPER.claims)}


@pytest.fixture(scope="module")
def saved() -> bytes:
    return to_json(check(PAPER, jobs=1))


def problems(data: dict, *names: str) -> dict[str, str]:
    data = {**data, "claims": [claim for claim in data["claims"] if not names or claim["id"] in names]}
    return {result.id: problem for result, problem, _ in replay(msgspec.convert(data, Record), Path(), 60)}


def test_every_certified_verdict_is_confirmed(saved):
    assert problems(json.loads(saved)) == {name: "" for name in POSITION if name != "cited"}


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("proved", ["show"], "sin(x) < x <= square(x) + 1"),
        ("proved", ["given"], []),
        ("proved", ["verdict"], "refuted"),
        ("proved", ["show_latex"], r"\sin x < x"),
        ("proved", ["links", 0, "show"], "sin(x) < x"),
        ("proved", ["links", 0, "verdict"], "refuted"),
        ("proved", ["certificate"], None),
        ("proved", ["certificate", "true", 0], [[0, "Evident"]]),
        ("proved", ["certificate", "terms"], "damaged"),
        ("refuted", ["verdict"], "proved"),
        ("refuted", ["witness", "d"], "40"),
        ("refuted", ["holds_for"], "d <= 41"),
        ("undefined", ["verdict"], "refuted"),
        ("vacuous", ["verdict"], "proved"),
        ("best", ["constant", "C"], "1/2"),
        ("best", ["best", "upper"], "0.7357588823"),
        ("best", ["best", "lower"], "0.7357588824"),
        ("best", ["best", "closed_form"], "3/4"),
        ("best", ["best", "side"], "greatest"),
        ("best", ["certificate", "best", "side"], -1),
        ("enclosed", ["best", "exact"], True),
        ("enclosed", ["best", "safe"], "1"),
        ("proved", ["hopeless"], "No constant serves."),
        ("hopeless", ["certificate", "hopeless", "parts"], []),
        ("exists", ["values", "n0"], "2"),
        ("exists", ["exists"], []),
        ("exists", ["certificate", "reduction"], ["Inhabited"]),
        ("family", ["exists"], ["C(n)"]),
        ("family", ["witness", "n"], "1"),
        ("instances", ["certificate", "parts", 0, "reduction"], ["Instances", []]),
        ("instances", ["properties", 0, "own"], ["L", "u", "v"]),
        ("exhibit", ["witness", "f(u)"], "0"),
        ("induction", ["certificate", "parts", 0, "reduction", 3], 0),
        ("induction", ["given", 1], "n >= -1"),
        ("proved", ["verdict"], "unknown"),
        ("proved", ["witness"], {"x": "1"}),
        ("proved", ["values"], {"C": "1"}),
        ("proved", ["trusted"], ["the lemmacheck kernel"]),
        ("proved", ["links"], []),
        ("by-lemma", ["trusted", -1], "nothing else"),
        ("computed", ["trusted", -1], "nothing else"),
        ("refuted", ["witness_latex"], "d = 40"),
        ("refuted", ["holds_for"], ""),
        ("refuted", ["comparison", "measured", "text"], "400"),
        ("refuted", ["comparison", "margin"], {"lower": "-9", "upper": "-8", "text": "-8.5"}),
        ("refuted", ["comparison", "point", "d"], "400"),
        ("exhibit", ["comparison", "claimed", "upper"], "-1"),
        ("best", ["best"], None),
        ("best", ["best", "lower"], "0.5"),
        ("best", ["best", "printed"], "2"),
        ("enclosed", ["best", "closed_form"], "sqrt(3)"),
        ("hopeless", ["hopeless"], "No value of C serves, by a miracle."),
        ("hopeless", ["hopeless"], ""),
        ("chain", ["links", 0, "verdict"], "unknown"),
        ("chain", ["links", 2, "verdict"], "refuted"),
        ("chain", ["links", 1, "witness", "x"], "1/2"),
        ("chain", ["links", 1, "show_latex"], "x \\le x"),
        ("chain", ["certificate", "links", 0], None),
        ("chain", ["comparison", "claimed", "text"], "7"),
        ("function-chain", ["links", 0, "verdict"], "refuted"),
        ("gap", ["gaps"], []),
        ("by-lemma", ["gaps"], ["instances"]),
        ("notation", ["given", 1], "X ~ uniform(0, 2)"),
    ],
)
def test_an_altered_claim_is_rejected(saved, name, path, value):
    data = json.loads(saved)
    part = data["claims"][POSITION[name]]
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    assert problems(data, name, *data["claims"][POSITION[name]].get("uses", ()))[name]


def test_vectors_that_the_first_release_showed_one_by_one_replay():
    data = json.loads(to_json(check(Claim("c", show="dot(x, y + z) == dot(z + y, x)", given="x, y, z in R^2"), jobs=1)))
    for size, is_confirmed in ((2, True), (3, False)):
        each = [rf"{name} \in \mathbb{{R}}^{{{size if name == 'y' else 2}}}" for name in "xyz"]
        data["claims"][0]["given_latex"] = [r" \land ".join(each)]
        assert (problems(data)["c"] == "") is is_confirmed


def test_links_that_were_stored_without_certificates_are_not_called_confirmed(saved):
    data = json.loads(saved)
    chain = data["claims"][POSITION["chain"]]
    del chain["certificate"]["links"]
    chain["trusted"] = chain["trusted"][:2]
    ((_, problem, caveat),) = replay(msgspec.convert({**data, "claims": [chain]}, Record), Path(), 60)
    assert (problem, "not confirmed" in caveat) == ("", True)
    chain["links"][0]["verdict"], chain["links"][1]["verdict"] = "refuted", "proved"
    assert "do not fit" in problems(data, "chain")["chain"]


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [("proved", "define", {"square(x)": "-x^2"}), ("induction", "functions", {"a": ["a(k + 1) <= a(k) + 1"]})],
)
def test_an_altered_paper_is_rejected(saved, name, key, value):
    data = json.loads(saved)
    data["origins"][0][key] = value
    assert "another statement" in problems(data, name)[name]


def test_a_claim_falls_with_its_lemma(saved):
    data = json.loads(saved)
    data["claims"][POSITION["instances"]]["certificate"] = None
    assert "rests on instances" in problems(data, "instances", "by-lemma")["by-lemma"]


def test_a_certificate_takes_one_line(saved):
    lines = [line for line in saved.decode().splitlines() if '"certificate":' in line]
    assert len(lines) == len(POSITION) - 1
    assert all(line.rstrip(",").endswith("}") for line in lines)
