PYTHON ?= python3
BIN := .venv/bin
# The dev extra brings Node, so that every machine checks the scripts with the same one.
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm

.PHONY: demo test test-js test-wheel benchmarks browser

demo: .venv/installed
	$(BIN)/chartmark demo

test: .venv/installed-dev browser test-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@# With a thread for each core in each process, they would wait on one another.
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

test-js: .venv/installed-dev node_modules/installed
	$(BIN)/python -m tests.openapi build/openapi.json
	$(NPM) run --silent lint
	$(NPM) run --silent types
	$(NPM) test --silent

test-wheel:
	$(PYTHON) tests/installed.py wheel

benchmarks: .venv/installed-benchmarks browser
	@# Their own requirements bring in Jupyter and an old skorch, which nothing here uses.
	$(BIN)/python -m pip install --quiet --no-deps baal==2.1.0 modAL-python==0.4.2.1
	$(BIN)/python -m benchmarks

# The page tests drive the system's Chromium, and are skipped where there is none.
browser:
	@if ! command -v chromium >/dev/null && command -v apt-get >/dev/null && [ "$$(id -u)" = 0 ]; \
	then apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qqy chromium; fi

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

node_modules/installed: package.json package-lock.json | .venv/installed-dev
	$(NPM) ci --loglevel error
	touch $@
