"""Where a release's archive is made, and unpacked again.

What a release stored is named by checksums of paths and URLs, so those must never change.
"""

import fcntl
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from tests.jobs.servers import TOPIC, Ntfy
from tests.machine import Machine

PORTS = {"0.1": 18401, "0.2": 18402, "0.3": 18403}
SETTINGS_BEFORE = b'{ "model" : "opus",\r\n\t"hooks": {"Stop": [ ]}, "env": {"A": "\\u00e9"} }'
SECRET = "not-a-real-secret"
TOKEN = "tk_notarealtoken0000000000000000"
_PASSWORD_HASH = "$2a$10$oKck8GFP6GjuL4kbaXfDjeJ/T.qDmVneDDleLQALjKCsxR0Mzqt.q"  # never used


def archive(release):
    return Path(__file__).with_name(f"{release}.tar.gz")


@contextmanager
def empty_root(release):
    """Waits for its turn. The lock is on a folder, which every user can open."""
    root, lock = Path(f"/tmp/holdover-upgrade-{release}"), f"/tmp/holdover-upgrade-{release}.lock"
    umask = os.umask(0o022)
    os.makedirs(lock, exist_ok=True)
    os.umask(umask)
    handle = os.open(lock, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(0o700)
        try:
            yield root
        finally:
            shutil.rmtree(root)
    finally:
        os.close(handle)


def project(root, name, kind=Machine, forks=False):
    """All of a release's projects share one home."""
    machine = kind(root, name, forks)
    machine.env["TZ"] = "UTC"
    return machine


def tick(machine, code=0):
    """One call of the cron line. Says whether it started the agent."""
    return "The agent ran." in machine.cli("run", "--", machine.root / "agent", code=code)


def ntfy(release, folder):
    """The phone's topic needs the token. The topic `bare` is for `notify.urls`."""
    address = f"127.0.0.1:{PORTS[release]}"
    server = Ntfy(
        folder,
        listen_http=address,
        auth_file=str(folder / "users.db"),
        auth_users=[f"me:{_PASSWORD_HASH}:admin"],
        auth_tokens=[f"me:{TOKEN}"],
        auth_access=[f"*:{TOPIC}:deny"],
    )
    server.port, server.address = PORTS[release], address
    server.url, server.token = f"http://{address}/{TOPIC}", TOKEN
    return server
