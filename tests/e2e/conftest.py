import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.e2e.host import Host, Terminal


@pytest.fixture(scope="session")
def binary():
    """Only ever the wheel's copy: never a `claude` on PATH."""
    package = find_spec("claude_agent_sdk")
    path = package and Path(package.origin).parent / "_bundled" / "claude"
    if not (path and path.exists()):
        pytest.skip("claude-agent-sdk's Claude Code binary is missing")
    return path


@pytest.fixture
def make_host(binary, tmp_path):
    hosts = []

    def make(project="project"):
        hosts.append(Host(binary, tmp_path, project))
        return hosts[-1]

    yield make
    for host in hosts:
        host.model.shutdown()
        host.model.server_close()


@pytest.fixture
def host(make_host):
    """With Holdover installed in the project."""
    host = make_host()
    host.cli("install")
    return host


@pytest.fixture
def sandbox(host):
    """Turns on Claude Code's Bash sandbox."""
    trial = ["bwrap", "--unshare-net", "--dev-bind", "/", "/", "true"]
    if not (shutil.which("socat") and shutil.which("bwrap")) or subprocess.run(trial).returncode:
        pytest.skip("the Bash sandbox cannot run here")
    with tempfile.TemporaryDirectory() as short:  # it puts sockets there, whose paths have a limit
        host.env["TMPDIR"] = short
        host.settings(sandbox={"enabled": True})
        yield


@pytest.fixture
def terminal(host):
    if not shutil.which("tmux", path=host.env["PATH"]):
        pytest.skip("tmux is not installed")
    return lambda *flags: Terminal(host, *flags)
