PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
WORKERS ?= $(shell $(PYTHON) -c "import os; print(min(os.cpu_count() + 1, 9))") # tests also wait
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo install test lint install-check

demo: $(VENV)/.product
	$(BIN)/falsework fix examples/days_in_month/solution.py --spec examples/days_in_month/problem.md

install: $(VENV)/.product
	@echo "Installed. To put falsework on PATH: source $(BIN)/activate"

# The embedded model crawls beside other work, so its tests run last and alone.
test: $(VENV)/.development
	$(BIN)/pytest -q -n $(WORKERS) --dist loadfile -m "not embedded"
	$(BIN)/pytest -q -m embedded

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check:
	PYTHON=$(PYTHON) bash .ci/install-check

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Falsework needs Python 3.11 or newer. Name one: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/.development: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]' --no-compile
	touch $@ $(VENV)/.product
