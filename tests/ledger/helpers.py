"""What the ledger's tests do again and again."""

import subprocess

from tests.machine import Machine

DONE = ("ledger", "done", "--covers-goal", "all")
CI = ("ledger", "recheck", "--all", "--trust", "--no-record")


def verify_arguments(claim="it works", *verifier, gap="none"):
    return ("verify", claim, "--covers", "the API", "--not", gap, *(verifier or ("--", "true")))


def verify(machine, claim="it works", *verifier, gap="none", **options):
    """By default with the check of the `repo` fixture."""
    arguments = verify_arguments(claim, *(verifier or ("--", "sh", "t.sh")), gap=gap)
    return machine.agent("ledger", *arguments, **options)


def commit(machine, cwd=None):
    machine.git("add", "-A", cwd=cwd)
    machine.git("commit", "--allow-empty", "-m", "work", cwd=cwd)


def clone(machine):
    """The project on another machine."""
    commit(machine)
    other = Machine(machine.root / "other", forks=True)
    other.git("clone", machine.project, ".")
    return other


def merge(machine, *arguments):
    """Run `git merge` or `git rebase`, and say whether it stopped at a conflict."""
    try:
        machine.git(*arguments)
    except subprocess.CalledProcessError:
        assert machine.git("ls-files", "--unmerged").stdout
        return True
    return False


def shown(machine, **options):
    return machine.json("ledger", "show", "task", **options)


def states(machine, **options):
    return {claim["claim"]: claim["state"] for claim in shown(machine, **options)["verified"]}


def open_texts(machine):
    return [entry["text"] for entry in shown(machine)["open"]]
