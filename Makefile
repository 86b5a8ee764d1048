PYTHON ?= python3
BIN := .venv/bin
# Python compiles the few modules that are imported, sooner than pip compiles them all.
INSTALL := pip install -q --no-compile -c constraints.txt
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint wheel lowest

demo: .venv/installed
	$(BIN)/watchlearn demo

# One thread a worker, or OpenMP's threads spin while they wait for each other.
test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal --durations 10

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Builds dist/*.whl and tries it as a user would: with no extras, away from the checkout.
# It runs no search, whose kernels take minutes to compile. `lowest` runs one from an installed package.
wheel:
	rm -rf dist
	away=$$(mktemp -d) && trap 'rm -rf "$$away"' EXIT \
	&& $(PYTHON) -m venv "$$away/venv" \
	&& "$$away"/venv/bin/pip wheel -q --no-deps -w dist . \
	&& "$$away"/venv/bin/$(INSTALL) dist/*.whl \
	&& cd "$$away" && venv/bin/watchlearn blocks >/dev/null \
	&& venv/bin/watchlearn record zigzag --runs 2 -o zigzag.csv \
	&& venv/bin/watchlearn report zigzag.csv --learner tb -o report.html

# Tries the lowest versions that pyproject.toml allows, where the code leans most on libraries.
LOWEST_TESTS := tests/formats tests/runs tests/cli/test_app.py tests/acting/test_recording.py \
	tests/clone/test_container.py tests/clone/test_policy.py tests/learners/classifiers/test_classifiers.py
lowest:
	away=$$(mktemp -d) && trap 'rm -rf "$$away"' EXIT \
	&& $(PYTHON) -m venv "$$away/venv" \
	&& $(PYTHON) .ci/lowest.py > "$$away/lowest.txt" \
	&& "$$away"/venv/bin/pip install -q --no-compile -c "$$away/lowest.txt" '.[dask,hdf5,minari,parquet,xlsx]' hypothesis pytest \
	&& export OMP_NUM_THREADS=1 \
	&& "$$away"/venv/bin/pytest -q -p no:cacheprovider $(LOWEST_TESTS) \
	&& cd "$$away" && venv/bin/watchlearn record zigzag --runs 2 -o zigzag.csv \
	&& venv/bin/watchlearn report zigzag.csv -o report.html

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/$(INSTALL) -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/$(INSTALL) -e '.[dev]'
	touch $@
