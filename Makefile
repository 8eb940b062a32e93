# Choose either on the command line: make test PYTHON=python3.14 VENV=../venv-3.14
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CONFORMANCE_VERSION := 0.2.0-alpha.12
CONFORMANCE := $(VENV)/conformance-$(CONFORMANCE_VERSION)

PYTHON_IS_NEW_ENOUGH = $(shell $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo yes)
PYTHON_VERSION = $(or $(shell $(PYTHON) -c 'import sys; print(sys.version.split()[0])' 2>/dev/null || true),missing)
TOO_OLD = Reelier needs Python 3.11 or later, and $(PYTHON) is $(PYTHON_VERSION). Name one with PYTHON=python3.11

.PHONY: demo test lint mutants bench chores browser conformance gh pictures examples keys

demo: $(VENV)/installed
	$(BIN)/reelier demo

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ONLY=survivors, ONLY=gate or ONLY=show: see tests/mutants.py.
mutants: $(VENV)/installed-mutants
	$(BIN)/python -m tests.mutants $(ONLY)

bench: $(VENV)/installed-dev
	$(BIN)/python -m tests.benchmarks

# ARGS="--self-test", or ARGS="--keep DIR WORDS": see docs/performance.md.
chores: $(VENV)/installed
	$(BIN)/python -m tests.chores $(ARGS)

# It needs chromium, micromamba and node. ARGS="--keep DIR" keeps the HAR file and the skill.
browser: $(VENV)/installed-browser
	$(BIN)/python -m tests.browser $(ARGS)

# It needs Node 22 or later. ARGS="client 2026 auth" runs the scenarios that have all those words.
conformance: $(VENV)/installed $(CONFORMANCE)/installed
	$(BIN)/python -m tests.conformance $(CONFORMANCE) $(ARGS)

# It needs micromamba.
gh: $(VENV)/installed-dev $(VENV)/gh/bin/gh
	PATH="$(abspath $(VENV)/gh/bin):$$PATH" $(BIN)/pytest -q tests/gh $(ARGS)

pictures: $(VENV)/installed-dev
	$(BIN)/python docs/make_pictures.py

keys: $(VENV)/installed
	$(BIN)/python docs/make_keys.py

examples: $(VENV)/installed
	$(BIN)/python docs/make_examples.py

$(CONFORMANCE)/installed: | $(BIN)/python
	npm install --prefix $(CONFORMANCE) --engine-strict --ignore-scripts --no-audit --no-fund --no-package-lock \
		--no-update-notifier @modelcontextprotocol/conformance@$(CONFORMANCE_VERSION)
	touch $@

$(VENV)/gh/bin/gh: | $(BIN)/python
	micromamba create --yes --quiet --prefix $(abspath $(VENV)/gh) --override-channels --channel conda-forge gh

$(BIN)/python:
	$(if $(PYTHON_IS_NEW_ENOUGH),,$(error $(TOO_OLD)))
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(PIP) -e .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(PIP) -e ".[dev]"
	touch $@ $(VENV)/installed

$(VENV)/installed-browser: $(VENV)/installed
	$(PIP) -e ".[browser]"
	touch $@

$(VENV)/installed-mutants: $(VENV)/installed-dev
	$(PIP) -e ".[mutants]"
	touch $@
