"""Holdover's CwdChanged hook."""

import sys

from holdover.__main__ import main

main(["hook", "cwd-changed", *sys.argv[1:]])
