"""Holdover's StopFailure hook."""

import sys

from holdover.__main__ import main

main(["hook", "stop-failure", *sys.argv[1:]])
