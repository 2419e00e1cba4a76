# The first that is new enough. Here pyenv offers only the version in .python-version, which it may
# lack, so it is also asked outside.
FIND = for name in python3 python3.14 python3.15; do \
	$$name -c 'import sys; sys.version_info >= (3, 14) and print(sys.executable)' | grep . && exit; done
PYTHON ?= $(shell { $(FIND); cd /; $(FIND); } 2>/dev/null)
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-all lint

demo: $(VENV)/.installed
	$(BIN)/python examples/diabetes.py out/diabetes.csv
	$(BIN)/copulanet learn out/diabetes.csv -o out/diabetes --target progression \
		--knowledge examples/diabetes.toml

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

# Needs root, and the programs that docs/clusters.md lists under "How this is tested".
test-all: $(VENV)/.installed-dev
	COPULANET_TEST_ALL=1 $(BIN)/python -m pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(if $(PYTHON),,$(error Found no Python 3.14 or later. Name one with PYTHON=path))
	"$(PYTHON)" -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# pgmpy runs on Python 3.15, but does not declare it.
$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m pip install --quiet --ignore-requires-python 'pgmpy>=1.1.2'
	touch $@ $(VENV)/.installed
