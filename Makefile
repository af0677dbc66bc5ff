PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: run install test lint wheel-check bench constraints

run: .venv/.serving
	$(BIN)/oceanahead serve --demo

install: .venv/.developing

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings

wheel-check: install
	$(BIN)/python -m tests.installed

bench: install .venv-mlserver/.ready
	$(BIN)/python -m benchmarks.servers .venv-mlserver

constraints: install
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.serving: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.developing: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/.serving

# MLServer needs older libraries than ours, and crashes at start with a newer uvloop.
.venv-mlserver/.ready:
	$(PYTHON) -m venv .venv-mlserver
	.venv-mlserver/bin/pip install --quiet --upgrade pip
	.venv-mlserver/bin/pip install --quiet mlserver==1.7.1 uvloop==0.21.0 $$(grep '^onnxruntime==' constraints.txt)
	touch $@
