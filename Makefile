PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin

.PHONY: demo test lint benchmark starter

demo: .venv/core
	$(BIN)/despam check --store :memory: --explain examples/demo.txt examples/mail

test: .venv/dev
	$(BIN)/pytest

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/dev
	$(BIN)/pip install --quiet --group benchmarks
	$(BIN)/python -m benchmarks.accuracy --data $(DATA)
	$(BIN)/python -m benchmarks.speed --data $(DATA)

starter: .venv/dev
	$(BIN)/python -m starter.build --data $(DATA)

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

# PyTorch is pinned, since the networks' tests depend on its random numbers.
.venv/dev: .venv/core
	$(BIN)/pip install --quiet --editable ".[all]" --group dev torch==2.13.0
	touch $@
