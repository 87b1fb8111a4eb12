"""Prints pip constraints that hold each runtime dependency at the lower bound that pyproject.toml declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    if bounded := re.match(r"([\w.-]+)>=([\w.]+)", requirement):
        print(f"{bounded[1]}=={bounded[2]}")
