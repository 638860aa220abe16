# The hooks use the pinned tools that `make lint` installs in .venv, so they agree with CI.
# The reporters' files are test data, and stay as they were written.
exclude: ^(repros|tests/reports)/
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^bot/.*\.py$
        pass_filenames: false
      - id: lint-imports
        name: import contract
        entry: .venv/bin/lint-imports
        language: system
        files: ^bot/.*\.py$
        pass_filenames: false
      - id: shellcheck
        name: shellcheck
        entry: .venv/bin/shellcheck --external-sources
        language: system
        files: \.sh$|^\.ci/
        exclude: ^tests/
