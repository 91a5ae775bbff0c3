"""An idle tick of `run` must stay quick, so it loads only what it has work for."""

import subprocess
import sys

from tests.signals.calls import CHOICE

HEAVY = (
    "urllib.request",
    "filelock",
    "holdover.questions.registry_file",
    "holdover.ledger.parsing",
)
TICK = f"""
import sys
from holdover.core import project as projects
from holdover.signals import announce, taps
project = projects.find(".")
announce.new_questions(project)
announce.tasks_done(project)
announce.gave_up(project, "first", "Three runs failed.")
taps.collect(project)
print(*(name for name in {HEAVY} if name in sys.modules))
"""


def loaded_once_idle(machine):
    command = [sys.executable, "-EP", "-c", TICK]
    for _ in range(3):
        printed = subprocess.check_output(command, cwd=machine.project, env=machine.env, text=True)
    return printed.split()


def test_an_idle_tick_loads_only_what_it_needs(machine, phone):
    machine.cli("ledger", "new", "task", "--goal", "Port the API")
    machine.ask("Keep the v1 API?", *CHOICE)
    assert loaded_once_idle(machine) == ["urllib.request"]
    phone.tap("Keep it", message=0)
    assert loaded_once_idle(machine) == []
