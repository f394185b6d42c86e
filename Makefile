PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find evals pipeline readers retrievers service -type f -not -name '*.pyc')

.PHONY: demo test test-ray lint install

demo: install
	$(BIN)/pincite ask "Which law governs this agreement?" examples/supply-agreement.md

test: install
	$(BIN)/pytest -q -rs

# In namespaces of its own, Ray can signal no other process and reach no other host. The models must be on disk.
test-ray: install
	PINCITE_TEST_RAY=1 unshare --map-root-user --pid --net --fork --kill-child --mount-proc \
	    setsid -w sh -c 'ip link set lo up && $(BIN)/pytest -q tests/pipeline/jobs/test_cluster.py'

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
