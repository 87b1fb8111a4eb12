"""The JSON Schema for claims files agrees with their reader."""

import json
import tomllib
from pathlib import Path
from typing import get_args

import pytest
from command_line import lemmacheck
from jsonschema import Draft7Validator

from lemmacheck.reports.record import Verdict, Weight
from lemmacheck.verify import InputError
from lemmacheck.verify.trusted.claims import toml_file

ROOT = Path(__file__).parents[3]
SCHEMA = json.loads((ROOT / "verify/commands/claims.schema.json").read_bytes())
CLAIM, EXPERIMENT = (SCHEMA["definitions"][name]["properties"] for name in ("claim", "experiment"))
VALUES = ["'5%'", "3", "true", "['x']", "[true]", "{ a = 'x' }", "{ a = 1 }", "{ a = ['x'] }", "{ a = {} }", "{}"]


def test_the_command_prints_a_valid_schema(tmp_path):
    Draft7Validator.check_schema(printed := json.loads(lemmacheck(tmp_path, "schema").stdout))
    assert printed == SCHEMA


def test_it_has_the_readers_keys_and_the_records_words():
    keys = toml_file._TOP_KEYS, toml_file._CLAIM_KEYS, toml_file._EXPERIMENT_KEYS
    assert list(map(set, (SCHEMA["properties"], CLAIM, EXPERIMENT))) == list(map(set, keys))
    assert [CLAIM[key]["enum"] for key in ("expect", "weight")] == [list(get_args(each)) for each in (Verdict, Weight)]


def test_the_projects_own_files_fit_it():
    files = [*ROOT.glob("examples/**/*.toml"), *ROOT.glob("proofs/*/*.toml"), *ROOT.glob("tests/fixtures/*/*.toml")]
    assert files
    for path in files:
        Draft7Validator(SCHEMA).validate(tomllib.loads(path.read_text("utf-8")))


@pytest.mark.parametrize(
    ("heading", "keys"),
    [
        ("[claims.a]\nshow = 'x > 0'", CLAIM.keys() - {"show", "expect", "weight", "experiment"}),
        ("[experiments.a]", EXPERIMENT.keys() - {"points"}),
    ],
)
def test_it_takes_the_same_kinds_of_value_as_the_reader(heading, keys):
    def is_read(text):
        try:
            return bool(toml_file.parse_claims(text, Path("claims.toml")))
        except InputError:
            return False

    texts = [f"{heading}\n{key} = {value}" for key in sorted(keys) for value in VALUES]
    assert [text for text in texts if Draft7Validator(SCHEMA).is_valid(tomllib.loads(text)) != is_read(text)] == []
