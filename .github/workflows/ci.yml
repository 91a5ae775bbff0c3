# This workflow has not run yet: the project has only been tested on Linux, outside GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # one test installs from the repository's own git URL
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3 # .ci/run gets the ntfy server with it
      - run: sudo apt-get update && sudo apt-get install -y tmux bubblewrap socat locales
      # Since 24.04, Ubuntu denies bubblewrap the namespaces that Claude Code's sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  lowest-bounds:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pipx install uv
      - run: .ci/lowest

  quick-tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.x", options: ""} # the newest Python
          - {os: macos-latest, python: "3.11", options: "--ignore tests/e2e"}
          - os: windows-latest
            python: "3.11"
            # The last two import modules that Windows lacks.
            options: "-m 'not posix' --ignore tests/e2e --ignore tests/upgrade --ignore tests/core/test_store.py"
    runs-on: ${{ matrix.os }}
    env:
      CI: "" # so that a test that needs ntfy or another missing tool is skipped, and does not fail
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: python bootstrap.py test ${{ matrix.options }}
