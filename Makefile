PYTHON ?= python3
PIP = -m pip install --quiet --disable-pip-version-check --no-compile
# On every core, and without the libraries' tests and plots. A few files are for other Pythons.
COMPILE = -m compileall -qq -j 0 -x '/(tests|fontTools|matplotlib|plotly|transformers/models)/'
PYTEST = -m pytest --numprocesses auto

# $(call install,ENVIRONMENT,ARGUMENTS FOR requirements.py,OPTIONS FOR pip)
define install
	$1/bin/python .ci/requirements.py $2 > $1/requirements.txt
	$1/bin/python $(PIP) $3 --requirement $1/requirements.txt
	$1/bin/python $(PIP) --no-deps --editable .
	$1/bin/python $(COMPILE) $1/lib || true
	touch $@
endef

.PHONY: run quick test lowest lint

run: .venv/runs
	.venv/bin/leadline run

quick: .venv/tests
	.venv/bin/python $(PYTEST) --quick

test: .venv/tests
	.venv/bin/python $(PYTEST)

lowest: .venv/lowest/tests
	.venv/lowest/bin/python $(PYTEST) --quick
	.venv/lowest/bin/python $(PYTEST) tests/pipeline/test_tasks.py tests/project/test_systems.py \
		tests/forecasting -k 'awkward_download or notebook or ragged'

lint: .venv/tests
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

.venv/bin/python .venv/lowest/bin/python:
	mkdir -p .venv
	$(PYTHON) -m venv $(@:/bin/python=)

.venv/runs: pyproject.toml constraints.txt | .venv/bin/python
	$(call install,.venv,,--constraint constraints.txt)

.venv/tests: pyproject.toml constraints.txt | .venv/bin/python
	$(call install,.venv,dev,--constraint constraints.txt)
	touch .venv/runs

.venv/lowest/tests: pyproject.toml | .venv/lowest/bin/python
	$(call install,.venv/lowest,--lowest test)
