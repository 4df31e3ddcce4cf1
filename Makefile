# Everything installs under .tools/ and .venv/. Only Python 3.11 or newer and make are needed.

PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
SEEDS ?= 200
FIRST ?= 0

.DEFAULT_GOAL := help
.PHONY: help setup demo test check format generate simulate test-live test-browser bench

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-13s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

setup: .venv/installed ## Install the command at .venv/bin/glossline

demo: setup ## Fill the examples with the mock engine, and show them before and after
	@$(BIN)/python examples/demo.py

test: setup ## Run the tests, with no AWS account or Docker
	$(BIN)/pytest -q -n auto

check: setup ## Run ruff, mypy, import-linter and cfn-lint
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/cfn-lint template.yaml

format: setup ## Format the code and sort its imports
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

generate: setup ## Rewrite docs/contracts/ from the models
	$(BIN)/python -m glossline_cli.project.contracts docs/contracts

simulate: setup ## Run the fault simulation: make simulate SEEDS=200 FIRST=0
	$(BIN)/python -m tests.simulation --seeds $(SEEDS) --first $(FIRST)

test-live: setup ## Check the data contract against the real engine that is configured
	$(BIN)/pytest -q -m live tests/live

test-browser: setup ## Drive the review page in Chromium
	$(UV) sync --quiet --frozen --inexact --group browser
	$(BIN)/pytest -q -m browser tests/browser

bench: setup ## Measure cost and speed: make bench DATA=folder (docs/performance.md)
	$(UV) sync --quiet --frozen --inexact --compile-bytecode --group bench
	$(BIN)/python -m bench $(DATA)

include layers/sam.mk

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet "uv>=0.14,<0.15"

.venv/installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --compile-bytecode --python .tools/uv/bin/python
	@touch $@
