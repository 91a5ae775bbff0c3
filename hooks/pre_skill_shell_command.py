"""Holdover's PreSkillShellCommand hook."""

import sys

from holdover.__main__ import main

main(["hook", "pre-skill-shell-command", *sys.argv[1:]])
