"""Holdover's PreToolUse hook."""

import sys

from holdover.__main__ import main

main(["hook", "pre-tool-use", *sys.argv[1:]])
