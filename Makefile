PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
WITH_TORCH := .venv/with-torch
FOLDERS := verify numerics proofs reports
BASELINE := proofs/baseline.json
CHECK := $(BIN)/lemmacheck check --paper all
VIEWS := --html build/report/report.html --pdf build/report/report.pdf --json build/report/results.json

DEBIAN_PYTHON ?= /usr/bin/python3
OLDEST := build/oldest
# Between them these use every runtime dependency, and the regular expressions that read LaTeX.
SLICE := commands confinement examples format_1 formulas latex outputs pdf resources rounding_and_size tex
OLDEST_TESTS = $(foreach name,$(SLICE),$(or $(shell find tests -name test_$(name).py),$(error no test_$(name).py)))

.PHONY: report gate baseline test test-oldest lint

report: $(WITH_TORCH)
	$(CHECK) $(VIEWS)

# The same report, but failing on any change for the worse since the recorded baseline. The record is then
# checked again by a process that loads no search.
gate: $(WITH_TORCH)
	$(CHECK) $(VIEWS) --baseline $(BASELINE)
	$(BIN)/lemmacheck replay build/report/results.json

baseline: $(WITH_TORCH)
	$(CHECK) --save-baseline $(BASELINE)

test: $(WITH_TORCH)
	$(BIN)/pytest -n auto

# A slice of the tests on Debian's own Python, with each dependency at its declared lower bound.
test-oldest: $(OLDEST)/installed
	$(OLDEST)/bin/pytest -n auto $(OLDEST_TESTS)

# mypy and import-linter cannot follow an editable install's finder, so they read a tree of links.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/lemmacheck
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/typing/lemmacheck/$$folder; done
	$(BIN)/mypy
	PYTHONPATH=build/typing $(BIN)/lint-imports

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q $(FOLDERS)
	touch $@

$(OLDEST)/installed: pyproject.toml .ci/lowest.py
	$(DEBIAN_PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/python .ci/lowest.py > $(OLDEST)/lowest.txt
	$(OLDEST)/bin/pip install --quiet --no-compile --constraint $(OLDEST)/lowest.txt --editable . hypothesis pytest pytest-xdist
	touch $@

# Only the tests and the papers' experiments need torch, which is a large download.
$(WITH_TORCH): $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt torch numba
	touch $@
