# This workflow has not run yet: the project has only been tested on Linux, through .ci/run.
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
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one test installs from the repository's own git URL
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y tmux bubblewrap socat locales
      - run: .ci/run

  without-claude-code:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            select: ""
          - os: windows-latest
            select: not posix
    runs-on: ${{ matrix.os }}
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python bootstrap.py test --ignore tests/e2e "-m=${{ matrix.select }}"
