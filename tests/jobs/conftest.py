import pytest

from tests.jobs.helpers import Cron
from tests.jobs.servers import Ntfy, configure


@pytest.fixture
def phone(machine):
    with Ntfy(machine.root / "ntfy") as server:
        configure(machine, ntfy=server.url)
        yield server


@pytest.fixture
def cron(machine):
    machine.git("init", "--initial-branch=main")
    machine.git("commit", "--allow-empty", "-m", "first")
    return Cron(machine)
