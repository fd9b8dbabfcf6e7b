PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint properties kernel gpu clean

demo: .venv/installed
	@$(BIN)/python examples/demo.py

test: .venv/installed-dev
	$(BIN)/python -m pytest -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/python -m pytest -m slow

# Only the property tests, on new examples and twenty times as many.
properties: .venv/installed-dev
	$(BIN)/python -m pytest -m hypothesis --hypothesis-profile thorough

# make kernel OP=attention
kernel: .venv/installed-dev
	$(BIN)/python -m tests.check_kernel $(OP)

# With the machine's own Python, since it may have no network to make a .venv with.
gpu:
	$(PYTHON) -m tests.on_gpu

# What numba has compiled. It would not notice a change to a helper in another file.
clean:
	find copydesk -name '*.nb[ic]' -delete

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
