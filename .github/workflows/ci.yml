name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  DVC_NO_ANALYTICS: "1"

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run

  # The install that docs/install.md gives for each system, on a newer Python.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: constraints.txt
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install -c constraints.txt -e ".[test]"
      - run: leadline run
      - run: pytest --numprocesses auto --quick
      - run: pytest --numprocesses auto tests/api/test_manual.py tests/project/test_systems.py
