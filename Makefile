PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: install install-hub install-training install-kinect-v2 install-kinect-v1 install-realsense install-pi
.PHONY: demo test test-training test-system lint pins

install: .venv/installed

# Without what only scoring, training or testing needs.
install-hub: .venv/installed-hub

install-training: .venv/installed-training

install-realsense install-kinect-v1 install-pi: install-%: install-hub
	$(INSTALL) '.[$*]'

# The binding builds only with an old Cython, against a libfreenect2 that you have installed.
install-kinect-v2: export LIBFREENECT2_INSTALL_PREFIX ?= /usr/local
install-kinect-v2: install-hub
	$(BIN)/pip install --quiet cython==0.29.37 'setuptools<81' wheel
	CYTHON_FORCE_REGEN=1 $(BIN)/pip install --no-build-isolation pylibfreenect2==0.1.4

demo: install
	$(BIN)/fallwatch demo

test: install
	$(BIN)/pytest --numprocesses 2 --ignore tests/training --ignore tests/system

test-training: install-training
	$(BIN)/pytest tests/training

test-system: install
	tests/system/install.sh
	$(INSTALL) '.[browser,realsense,kinect-v1]'
	$(BIN)/pytest tests/system

lint: install-training
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After upgrading packages in .venv, record their versions.
pins: install-training
	$(BIN)/pip freeze --exclude-editable --exclude freenect --exclude pylibfreenect2 | sed 's/+cpu$$//' > constraints.txt

.venv/installed-hub: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/installed: .venv/installed-hub
	$(INSTALL) '.[evaluate,dev]'
	touch $@

.venv/installed-training: .venv/installed
	$(INSTALL) '.[train]'
	touch $@
