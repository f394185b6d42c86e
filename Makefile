PYTHON ?= python3
BIN := .venv/bin
VLLM := .venv-vllm
SOURCES := $(shell find evals pipeline readers retrievers service -type f -not -name '*.pyc')

.PHONY: demo test test-ray test-gpu test-vllm lint install

demo: install
	$(BIN)/pincite ask "Which law governs this agreement?" examples/supply-agreement.md

# Two processes of one thread each are quicker than one of two.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -rs -n 2 --dist loadfile

# In namespaces of its own, Ray can signal no other process and reach no other host. The models must be on disk.
test-ray: install
	PINCITE_TEST_RAY=1 unshare --map-root-user --pid --net --fork --kill-child --mount-proc \
	    setsid -w sh -c 'ip link set lo up && $(BIN)/pytest -q tests/pipeline/batches/test_cluster.py'

# On random weights, so no model is downloaded.
test-gpu: install
	HF_HUB_OFFLINE=1 PINCITE_TEST_DEVICE=cuda $(BIN)/pytest -q -rs tests/gpu
	HF_HUB_OFFLINE=1 $(BIN)/pincite bench --parts gpu

test-vllm: install $(VLLM)/installed
	PINCITE_TEST_VLLM=$(VLLM) $(BIN)/pytest -q tests/vllm

# vLLM's front end alone, in 3 GB: without the packages that only its GPU kernels need, and on the torch that we use.
$(VLLM)/installed:
	$(PYTHON) -m venv $(VLLM)
	$(VLLM)/bin/pip install -q --no-compile --no-deps vllm==0.36.0
	sed -n 's/^Requires-Dist: //p' $(VLLM)/lib/*/site-packages/vllm-*/METADATA \
	    | grep -viE '^(torch|pynv|nv|flashinfer|apache-tvm|tilelang|fastsafe|instanttensor|quack|tokenspeed|humming)' \
	    > $(VLLM)/requirements.txt
	grep '^torch==' requirements-dev.txt >> $(VLLM)/requirements.txt
	$(VLLM)/bin/pip install -q --no-compile --no-warn-conflicts -r $(VLLM)/requirements.txt
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Committed, so that users need no compiler. A test holds it to its source.
%.onnx: %.onnxtxt | .venv/pinned
	$(BIN)/python -W ignore -c "import onnx; onnx.save(onnx.load('$<'), '$@')"

install: .venv/installed

.venv/pinned: requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@

# A strict editable install links each file by name, so a new file needs it again.
.venv/installed: .venv/pinned pyproject.toml $(SOURCES)
	$(BIN)/pip install -q --no-deps -e . --config-settings editable_mode=strict
	touch $@
