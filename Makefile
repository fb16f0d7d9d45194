PYTHON ?= python3
INSTALL = .venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run quick test lint

run: .venv/runs
	.venv/bin/leadline run

quick: .venv/tests
	.venv/bin/pytest --numprocesses auto --quick

test: .venv/tests
	.venv/bin/pytest --numprocesses auto

lint: .venv/tests
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/runs: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) --editable .
	touch $@

.venv/tests: pyproject.toml constraints.txt | .venv/bin/python
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/runs
