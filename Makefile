PYTHON ?= python3
BIN := .venv/bin
USABLE := .venv/.usable
READY := .venv/.installed
# The tests run on the very versions that the extension ships.
WHEELS := vscode-extension/scripts/wheels.txt
# As pip does for a wheel. Where Python may not write bytecode, each start would compile it all.
COMPILE := $(BIN)/python -m compileall -q core server

.PHONY: install demo test lint lint-extension docs vsix vsix-all test-editors test-windows bench bench-vscode fuzz

install: $(READY)

$(USABLE): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	$(COMPILE)
	touch $@

$(READY): $(USABLE) $(WHEELS)
	$(BIN)/python -m pip install --quiet --requirement $(WHEELS)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: $(USABLE)
	$(BIN)/muster check examples
	@echo
	@echo "And a list with faults in it:"
	@echo
	$(BIN)/muster check tests/data/faulty.json --catalogue examples/tidewrack.json; test $$? -eq 1

test: $(READY)
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(READY)
	$(BIN)/python -X utf8 -m tests.support.rules_page > docs/rules.md

vsix vsix-all:
	$(MAKE) -C vscode-extension $@

test-editors: $(READY)
	$(MAKE) -C vscode-extension $@

test-windows: $(READY)
	$(MAKE) -C vscode-extension vsix-windows
	tests/windows/install-wine.sh build/wine
	$(BIN)/pytest tests/windows/under_wine.py

lint-extension: $(READY)
	$(MAKE) -C vscode-extension lint

bench-vscode: $(READY)
	$(MAKE) -C vscode-extension bench

bench: $(READY) bench-vscode
	$(COMPILE)
	npm ci --prefix tests/bench --ignore-scripts --silent
	$(BIN)/python -m tests.bench
	$(BIN)/python -m tests.bench.audit

fuzz: $(READY)
	$(BIN)/python -m tests.support.fuzz 600
	$(BIN)/python -m tests.support.agreement 2000
