"""Holdover's SubagentStart hook."""

import sys

from holdover.__main__ import main

main(["hook", "subagent-start", *sys.argv[1:]])
