import os
import signal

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


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_configure():
    """A background job ignores these signals, and so would every process that a test starts.

    A handler that does nothing is as good for us, and is not inherited by another program.
    """
    for name in ("SIGINT", "SIGQUIT", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(tryfirst=True)  # before -m looks at the markers
def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"machine", "tmp_path"} & set(item.fixturenames):
            item.add_marker("posix")
        if "terminal" in item.fixturenames:
            item.add_marker("slow")
        if item.get_closest_marker("slow") and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="slow: pass --slow to run it"))
    items.sort(key=_waits_for_a_cron_minute, reverse=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has every tool, so there a test that skips for want of one fails. A marker still skips."""
    report = yield
    is_marked = any(item.get_closest_marker(name) for name in ("skip", "skipif", "xfail"))
    if report.skipped and os.environ.get("CI") and not is_marked:
        report.outcome = "failed"
        report.longrepr = f"In CI this test must run. {report.longrepr[-1]}"
    return report


def _waits_for_a_cron_minute(item):
    """These start first, so that other tests run meanwhile."""
    return "cron" in item.name or "wake_up" in item.name


@pytest.fixture
def machine(tmp_path, request):
    """Real processes where the start of one is part of what is tested."""
    return Machine(
        tmp_path,
        forks=request.path.parent.name != "events" and request.path.name != "test_update.py",
    )
