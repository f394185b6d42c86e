PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find evals pipeline readers retrievers service -type f -not -name '*.pyc')

.PHONY: demo test lint install

demo: install
	$(BIN)/pincite ask "Which law governs this agreement?" examples/supply-agreement.md

test: install
	$(BIN)/pytest -q -rs

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/pinned: requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@

# A strict editable install links each file by name, so a new file needs it again.
.venv/installed: .venv/pinned pyproject.toml $(SOURCES)
	$(BIN)/pip install -q --no-deps -e . --config-settings editable_mode=strict
	touch $@
