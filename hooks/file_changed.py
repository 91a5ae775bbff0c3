"""Holdover's FileChanged hook."""

import sys

from holdover.__main__ import main

main(["hook", "file-changed", *sys.argv[1:]])
