PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv --no-config --no-python-downloads --system-certs --no-cache
PINNED := --quiet --constraint constraints.txt
WORKERS ?= 2
PYTEST = $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder $(PYTEST_FLAGS)
# These are three quarters of all the source. The tests compile the little of it that they import.
PARTLY_USED := githubkit_schemas|pydantic_ai|openai|anthropic|mypy|mypyc|pygments/lexers|setuptools

.PHONY: install demo quick test pytest test-slow accuracy lint format docs bench bench-first-hit bench-speed

install: .venv/installed

.venv/installed-dev: EXTRAS = [dev]
.venv/installed .venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@# uv takes a fraction of pip's time, but knows no mirror that only pip is told of.
	$(BIN)/pip install $(PINNED) uv && $(UV) pip install $(PINNED) --python .venv --editable '.$(EXTRAS)' \
	  || $(BIN)/pip install $(PINNED) --no-compile --editable '.$(EXTRAS)'
	@# Neither compiles the editable source. With PYTHONDONTWRITEBYTECODE every start would.
	$(BIN)/python -m compileall -q -j 0 -x '/site-packages/($(PARTLY_USED))/' bot/tfrepro .venv/lib
	touch .venv/installed $@

demo: install
	$(BIN)/tfrepro run examples/race.md

quick: .venv/installed-dev
	$(PYTEST) -m quick

test: lint pytest

pytest: .venv/installed-dev
	$(PYTEST)

test-slow: .venv/installed-dev
	$(PYTEST) -m slow

accuracy: install
	$(BIN)/python -m bench.accuracy $(ACCURACY_FLAGS) $(CASES)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	git ls-files -z '*.sh' '.ci/*' ':!tests' ':!repros' | xargs -0 $(BIN)/shellcheck --external-sources

format: .venv/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: .venv/installed-dev
	$(BIN)/python -m tools.docs

bench: bench-first-hit bench-speed

bench-first-hit: install
	$(BIN)/python -m bench.first_hit $(BENCH_FLAGS)

bench-speed: install
	$(BIN)/python -m bench.floor
	$(BIN)/python -m bench.speed
