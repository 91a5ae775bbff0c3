"""Holdover's PostToolUse hook."""

import sys

from holdover.__main__ import main

main(["hook", "post-tool-use", *sys.argv[1:]])
