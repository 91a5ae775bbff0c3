"""Holdover's Stop hook."""

import sys

from holdover.__main__ import main

main(["hook", "stop", *sys.argv[1:]])
