import pytest

from tests.signals.servers import Ntfy, configure


@pytest.fixture
def phone(machine):
    with Ntfy(machine.root / "ntfy") as server:
        configure(machine, ntfy=server.url)
        yield server
