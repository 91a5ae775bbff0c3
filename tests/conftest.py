import os

import pytest
from hypothesis import HealthCheck, settings

from tests.machine import Machine

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_home(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "HOLDOVER")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "no-home"))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
