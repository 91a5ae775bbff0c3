"""Holdover's SessionStart hook."""

import sys

from holdover.__main__ import main

main(["hook", "session-start", *sys.argv[1:]])
