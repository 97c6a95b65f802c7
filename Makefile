PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: install install-training demo test test-training lint pins

install: .venv/installed

install-training: .venv/installed-training

demo: install
	$(BIN)/fallwatch demo

test: install
	$(BIN)/pytest --ignore tests/training

test-training: install-training
	$(BIN)/pytest tests/training

lint: install-training
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After upgrading packages in .venv, record their versions.
pins: install-training
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[evaluate,dev]'
	touch $@

.venv/installed-training: .venv/installed
	$(INSTALL) '.[train]'
	touch $@
