# Needs only Python 3.11 or newer. Everything is installed inside this folder, at the versions in uv.lock.
PYTHON ?= python3
UV := .uv/bin/uv
BIN := .venv/bin

.PHONY: quickstart install test lint reference lock accelerator-check windows-check

quickstart: install
	$(BIN)/python train.py --config=configs/quickstart.py

install: $(UV) | $(BIN)/python
	$(UV) sync --quiet --frozen --inexact --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" --extra demo $(EXTRAS)

test lint reference: EXTRAS := --extra dev --extra research
test: install
	$(BIN)/pytest -n 2 --dist worksteal

accelerator-check: install
	$(BIN)/python benchmarks/accelerator_check.py

windows-check: $(UV)
	UV=$(UV) .ci/windows/check

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# With these installed, `make test` also checks the Flax BERT against theirs. They are a large download. pip, unlike uv,
# follows a system's settings for where to find PyTorch.
reference: install
	.uv/bin/pip --python $(BIN)/python install --quiet --no-compile "torch==2.13.0" "transformers>=4.45"

# From a copy of pyproject.toml without the extras that make never installs.
lock: $(UV)
	mkdir -p .uv/lock
	cp README.md LICENSE uv.lock .uv/lock
	grep -vE '^(bench|cuda|cuda12|tpu) = ' pyproject.toml > .uv/lock/pyproject.toml
	$(UV) lock --project .uv/lock --python $(PYTHON)
	cp .uv/lock/uv.lock uv.lock

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet "uv>=0.8"

# Not left to uv, whose environments have no pip: `pip install` would then reach the system's Python.
$(BIN)/python:
	$(PYTHON) -m venv .venv
