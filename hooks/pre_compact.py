"""Holdover's PreCompact hook."""

import sys

from holdover.__main__ import main

main(["hook", "pre-compact", *sys.argv[1:]])
