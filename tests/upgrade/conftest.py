import re
import shlex
import socket
import sys
import tarfile
import time
from pathlib import Path

import pytest

from tests.upgrade import places


def pytest_generate_tests(metafunc):
    """Each test runs on every release, or on those from its `first_release` on."""
    first = getattr(metafunc.function, "first_release", "")
    metafunc.parametrize("release", [each for each in places.PORTS if each >= first])


def move_times_in(file, seconds):
    moved = re.sub(
        r"\b\d{10}(?=\.\d)", lambda found: str(int(found[0]) + seconds), file.read_text()
    )
    file.write_text(moved)


@pytest.fixture
def root(release, tmp_path):  # tmp_path gets the test its `posix` marker
    """The release's files, with their times moved so that it has only just stopped work."""
    if Path("/tmp").is_symlink():
        pytest.skip("the archives need /tmp to be a real folder")
    with places.empty_root(release) as root:
        with tarfile.open(places.archive(release)) as tar:
            age = int(time.time()) - max(member.mtime for member in tar) - 5
            tar.extraction_filter = getattr(tarfile, "tar_filter", None)
            for member in tar:
                member.mtime += age
            tar.extractall(root)
        for file in root.glob("home/.claude/holdover/registries/*/phone-*"):
            move_times_in(file, age)  # or after 12 hours each question is rightly sent once more
        python = root / "venv/bin/python"  # which the installed hooks name
        python.parent.mkdir(parents=True)
        python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
        python.chmod(0o755)
        yield root


@pytest.fixture
def port(release, root):
    """Taken, so that no signal reaches another program."""
    with socket.socket() as taken:
        taken.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        taken.bind(("127.0.0.1", places.PORTS[release]))
        yield taken


@pytest.fixture
def old(root, port):
    """Gives one of the release's projects, by the name of its function in make.py."""
    return lambda name, forks=True: places.project(root, name, forks=forks)


@pytest.fixture
def phone(release, port, tmp_path):
    """An empty server at the old address."""
    port.close()
    with places.ntfy(release, tmp_path / "ntfy") as server:
        yield server
