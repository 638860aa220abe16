PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow lint format bench bench-first-hit bench-speed

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@# pip compiles no editable source, and with PYTHONDONTWRITEBYTECODE every start would.
	$(BIN)/python -m compileall -q bot/tfrepro
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/tfrepro run examples/race.md

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(PYTEST_FLAGS)

test-slow: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m slow $(PYTEST_FLAGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	git ls-files -z '*.sh' '.ci/*' ':!tests' ':!repros' | xargs -0 $(BIN)/shellcheck --external-sources

format: .venv/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: bench-first-hit bench-speed

bench-first-hit: install
	$(BIN)/python -m bench.first_hit

bench-speed: install
	$(BIN)/python -m bench.floor
	$(BIN)/python -m bench.speed
