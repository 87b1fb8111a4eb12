"""A second run searches for nothing, and no stored file can change a verdict."""

import json

import pytest
from msgspec.structs import replace

from lemmacheck.verify import Claim, Paper, check
from lemmacheck.verify.results import repairs
from lemmacheck.verify.runtime import cache
from lemmacheck.verify.search import proposals

CLAIMS = [
    Claim("plain", show="sin(x) <= x", given="x >= 0"),
    Claim("false", show="x^2 <= 4", given="x >= 0", expect="refuted"),
    Claim("chain", show="0 <= x^2 <= x", expect="refuted"),
    Claim("best", show="log(x) <= C*sqrt(x)", given="x > 0", constant={"C": "1"}),
    Claim("hopeless", show="x^2 <= C*x", given="x > 0", constant={"C": "1"}, expect="refuted"),
    Claim("exists", show="3*n + 5 <= C*n", given="n >= n0", exists=["C", "n0"]),
    Claim("function", show="f(x) <= 2"),
]


@pytest.fixture(autouse=True)
def keep_everything(monkeypatch):
    monkeypatch.setattr(cache, "_WORTH_CACHING", -1)


def run(claims, folder, **keys):
    return [replace(result, seconds=0) for result in check(Paper(claims, **keys), jobs=1, cache=folder).claims]


def test_every_kind_of_claim_is_recalled(tmp_path, monkeypatch):
    first = run(CLAIMS, tmp_path, functions={"f": "f(u) <= 1"})
    assert all(result.passed for result in first)
    for module, search in ((proposals, "settle"), (proposals, "search"), (repairs, "Sharpening"), (repairs, "_ranges")):
        monkeypatch.setattr(module, search, None)
    assert run(CLAIMS, tmp_path, functions={"f": "f(u) <= 1"}) == first
    monkeypatch.setattr(cache, "VERSION", "another")
    assert {result.verdict for result in run(CLAIMS[:1], tmp_path)} == {"error"}


def test_a_changed_definition_is_another_claim(tmp_path):
    claims = [Claim("c", show="g(x) >= 0")]
    verdicts = [run(claims, tmp_path, define={"g(x)": body})[0].verdict for body in ("x^2", "x^3")]
    assert verdicts == ["proved", "refuted"]


@pytest.mark.parametrize("damage", ["", "[]", '{"best": 1, "guess": "("}', "7", "swapped"])
def test_a_wrong_entry_with_a_right_checksum_changes_nothing(tmp_path, damage):
    first = run(CLAIMS[:4], tmp_path)
    files = sorted(tmp_path.glob("*.entry"))
    proof = next(data for data in map(cache.read_entry, files) if "true" in json.loads(data))
    for path in files:
        cache.write_entry(path, proof if damage == "swapped" else damage.encode())
    second = run(CLAIMS[:4], tmp_path)
    assert [(r.verdict, r.best, r.holds_for) for r in second] == [(r.verdict, r.best, r.holds_for) for r in first]


def test_computed_values_are_kept_only_with_their_inputs(tmp_path):
    data, log = tmp_path / "data", tmp_path / "log"

    def read():
        with log.open("a") as file:
            file.write("x")
        return int(data.read_text())

    def outcome(value, inputs):
        data.write_text(value)
        (result,) = run([Claim("c", show="n <= 5", computed={"n": read}, inputs=inputs)], tmp_path / "cache")
        return result.verdict, len(log.read_text())

    assert [outcome(value, [data]) for value in "337"] == [("proved", 1), ("proved", 1), ("refuted", 2)]
    assert [outcome(value, None) for value in "33"] == [("proved", 3), ("proved", 4)]
