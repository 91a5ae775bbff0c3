import os

import pytest
from hypothesis import HealthCheck, settings

from tests.machine import Machine

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_home(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "HOLDOVER")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "no-home"))


def pytest_collection_modifyitems(items):
    for item in items:
        if {"machine", "tmp_path"} & set(item.fixturenames):
            item.add_marker("posix")
    items.sort(
        key=lambda item: "cron" not in item.name and "wake_up" not in item.name
    )  # these wait for a minute


@pytest.fixture
def machine(tmp_path, request):
    """Real processes where the start of one is part of what is tested."""
    return Machine(tmp_path, forks=request.path.parent.name not in ("events", "text"))
