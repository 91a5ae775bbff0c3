import pytest

from tests.ledger.helpers import commit


@pytest.fixture
def repo(machine):
    """A repository with a ledger, and a check, `sh t.sh`, that passes while app.py says "good"."""
    machine.git("init", "-b", "main")
    machine.write("t.sh", "#!/bin/sh\ngrep -q good app.py\n").chmod(0o755)
    machine.write("app.py", "good\n")
    machine.agent("ledger", "new", "task", "--goal", "Payments work", "--next", "Edit app.py")
    commit(machine)
    return machine
