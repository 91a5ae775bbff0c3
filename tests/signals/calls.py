"""Calls the signals as `run`, `digest` and `inbox` do, in a fork with the machine's environment."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from holdover.core import project as projects
from holdover.signals import announce, taps

CHOICE = ("--option", "Keep it", "--option", "Delete it", "--recommend", "2")


def _inside(env, folder, function, *arguments):
    os.environ.clear()
    os.environ.update(env)
    return function(projects.find(str(folder)), *arguments)


def at_once(machine, times, function, *arguments, cwd=None):
    job = (_inside, machine.env, cwd or machine.project, function, *arguments)
    with ProcessPoolExecutor(times, get_context("fork")) as pool:
        futures = [pool.submit(*job) for _ in range(times)]
    return [future.result() for future in futures]


def call(machine, function, *arguments, cwd=None):
    return at_once(machine, 1, function, *arguments, cwd=cwd)[0]


def send(machine, cwd=None):
    call(machine, announce.new_questions, cwd=cwd)


def collect(machine, cwd=None):
    return {entry.id: entry.answer for entry in call(machine, taps.collect, cwd=cwd)}


def notify_findings(machine):
    findings = machine.json("doctor", code=None)
    return [finding["text"] for finding in findings if finding["topic"] == "notify"]
