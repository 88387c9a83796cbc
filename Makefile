PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
LOWEST ?= .venv-lowest
TEST := -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
# Without bytecode, every process that a test starts would compile torch anew.
TEST_ENV := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=

.PHONY: demo test pytest test-lowest lint pins reference

demo: .venv/installed
	$(BIN)/hearwhy demo --overwrite

test: lint pytest

pytest: .venv/installed
	$(TEST_ENV) $(BIN)/pytest $(TEST)

# The tests, with each direct dependency at its lower bound. On Linux, that torch takes about 5 GB.
test-lowest: $(LOWEST)/installed
	$(TEST_ENV) $(LOWEST)/bin/pytest $(TEST)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/installed
	$(BIN)/python docs/write_reference.py

pins:
	{ head -n 1 constraints.txt; $(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//'; } > .venv/pins
	mv .venv/pins constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@

$(LOWEST)/installed: pyproject.toml
	$(PYTHON) -m venv $(LOWEST)
	sed -n '/^dependencies/,/^dev/s/.*"\(.*\)>=\(.*\)".*/\1==\2/p' pyproject.toml > $(LOWEST)/bounds.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/bounds.txt --editable '.[dev]'
	touch $@
