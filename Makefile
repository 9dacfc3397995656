PYTHON ?= python3
BIN := .venv/bin
SLOW := browser or firefox or nats or simavr or wine

.PHONY: demo test test-slow test-all lint

demo: .venv/.runtime
	@$(BIN)/firmware-bridge demo

# Many tests wait for a process or a port, so more workers than cores pay.
test: .venv/.dev
	$(BIN)/pytest --dist loadgroup -n 6 -m "not ($(SLOW))"

test-slow: .venv/.dev
	$(BIN)/pytest --dist loadgroup -n 2 -m "$(SLOW)"

test-all: test test-slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@ .venv/.runtime
