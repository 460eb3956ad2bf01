PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt --editable
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/.venv/tools/bin:$(PATH):/usr/sbin

.PHONY: install bytecode run cluster test test-quick lint check-results bench atlas

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11, 5) and "gridhunt needs Python 3.11.5 or later: set PYTHON")'
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@

run: install
	$(BIN)/gridhunt search sums 8x8 --cold --time 15s

cluster: install
	scripts/install-tools.sh redis-server
	deploy/local-cluster.sh search sums 8x8 --cold --time 15s

# As pip does for an ordinary install. With PYTHONDONTWRITEBYTECODE set, each process would compile the sources again.
bytecode: install
	$(BIN)/python -m compileall -q gridhunt coordinator worker kernels families plans puzzles

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-quick: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not processes"

# Three at a time on two cores, since the cluster's tests spend most of their time waiting for leases to run out.
test: lint bytecode
	scripts/install-tools.sh redis-server chromium nginx promtool openssl shellcheck systemd-analyze docker-compose g++
	$(BIN)/pytest --numprocesses 3 --dist worksteal --durations 10

check-results: .venv/installed-dev
	scripts/install-tools.sh redis-server ip munged slurmctld slurmd sbatch debootstrap buildah
	$(BIN)/pytest tests/slow --override-ini addopts=--import-mode=importlib --timeout 0 --verbose --durations 10

bench: .venv/installed-dev bytecode
	scripts/install-tools.sh redis-server g++
	$(BIN)/python -m benchmarks

atlas: install
	$(BIN)/python -m scripts.atlas rebuild
