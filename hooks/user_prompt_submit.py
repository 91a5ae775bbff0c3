"""Holdover's UserPromptSubmit hook."""

import sys

from holdover.__main__ import main

main(["hook", "user-prompt-submit", *sys.argv[1:]])
