PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
IMAGE := build/image
KEYS ?= $(HOME)/.local/share/fallwatch/keys

.PHONY: install install-hub install-training install-kinect-v2 install-kinect-v1 install-realsense install-pi
.PHONY: install-service remove-service image demo test test-training test-system test-image soak lint pins

install: .venv/installed

# Without what only scoring, training or testing needs.
install-hub: .venv/installed-hub

install-training: .venv/installed-training

install-realsense install-kinect-v1 install-kinect-v2 install-pi: install-%: install-hub
	systemd/driver.sh .venv $*

# WITH names the depth cameras' drivers: any of realsense, kinect-v1 and kinect-v2.
install-service:
	$(AS_ROOT) systemd/service.sh install $(WITH)

remove-service:
	$(AS_ROOT) systemd/service.sh remove

# KINECT_V2 names a folder that libfreenect2 was installed to.
image:
	systemd/apt.sh debian-archive-keyring fdisk mmdebstrap mtools openssl pigz rauc squashfs-tools
	systemd/image/keys.sh '$(KEYS)'
	mkdir -p $(IMAGE)
	$(AS_ROOT) systemd/image/root.sh $(IMAGE)/root '$(KEYS)/certificate.pem' $(if $(KINECT_V2),'$(KINECT_V2)')
	$(AS_ROOT) systemd/image/pack.sh $(IMAGE)/root '$(KEYS)' $(IMAGE)

demo: install
	$(BIN)/fallwatch demo

test: install
	$(BIN)/pytest --numprocesses 2 --ignore tests/training --ignore tests/system --ignore tests/image

test-training: install-training
	$(BIN)/pytest tests/training

test-system: install
	tests/system/install.sh
	$(INSTALL) '.[browser,realsense,kinect-v1]'
	$(BIN)/pytest tests/system

# The system tests' soak, for an hour. Run test-system once before.
soak: install
	FALLWATCH_SOAK_S=3600 $(BIN)/pytest -s tests/system/test_soak.py

# With a key of its own, so that nothing that it signs can reach a real hub.
test-image: install
	$(MAKE) image IMAGE=build/test-image KEYS=$(CURDIR)/build/test-image/keys
	systemd/apt.sh openssh-client ovmf qemu-system-x86 socat
	$(AS_ROOT) $(BIN)/pytest -p no:cacheprovider --exitfirst tests/image

lint: install-training
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After upgrading packages in .venv, record their versions.
pins: install-training
	$(BIN)/pip freeze --exclude-editable --exclude freenect --exclude pylibfreenect2 | sed 's/+cpu$$//' > constraints.txt

.venv/installed-hub: pyproject.toml constraints.txt
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || systemd/apt.sh python3-venv
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/installed: .venv/installed-hub
	$(INSTALL) '.[evaluate,dev]'
	touch $@

.venv/installed-training: .venv/installed
	$(INSTALL) '.[train]'
	touch $@
