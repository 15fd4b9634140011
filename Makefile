# Every target makes its own environment in .venv or .venv-lowest. Options go in ARGS: make run ARGS="learner=cmaes"
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# As pip does for a wheel. Where Python may not write bytecode, every start would compile the source again.
BYTECODE := $(BIN)/python -m compileall -q evogi plugins tasks
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile
# Tests that between them use every dependency, and compile little.
LOWEST_TESTS := tests/automata/test_regex.py tests/cli/test_commands.py tests/reports/test_pages.py tests/samples \
	tests/engine/test_learning.py::test_learners_learn_what_they_claim \
	tests/released/test_folders.py::test_a_sweep_goes_on_with_a_larger_budget \
	tests/released/test_programs.py::test_a_sweep_on_a_cluster

.PHONY: run test test-slow test-lowest lint docs benchmarks clean

run: .venv/.core
	$(BIN)/evogi run task=anbncn $(ARGS)

test: .venv/.dev
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: .venv/.dev
	$(PYTEST) -m slow $(ARGS)

test-lowest: .venv-lowest/floors.txt
	.venv-lowest/bin/python -m pytest $(LOWEST_TESTS) $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.docs
	$(BIN)/mkdocs build --strict $(ARGS)

benchmarks: .venv/.benchmarks
	@echo "Run a script with: $(BIN)/python benchmarks/NAME.py"

clean:
	rm -rf .venv .venv-lowest site

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	$(BYTECODE)
	touch $@

.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	$(BYTECODE)
	touch $@

# Each direct dependency at the lowest version that pyproject.toml allows.
.venv-lowest/floors.txt: pyproject.toml .ci/floors.py
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) .ci/floors.py cluster > $@.draft
	.venv-lowest/bin/python -m pip install --quiet --no-compile --constraint $@.draft --editable '.[cluster]' \
		hypothesis pytest pytest-timeout
	mv $@.draft $@
