"""Holdover's SessionEnd hook."""

import sys

from holdover.__main__ import main

main(["hook", "session-end", *sys.argv[1:]])
