import os
import sys

import pytest

from tests.e2e.host import bash
from tests.e2e.test_gate import held_then_approved
from tests.machine import CLONE

PLUGIN = ("--plugin-dir", str(CLONE))


def test_it_validates(make_host):
    for target in (CLONE, CLONE / ".claude-plugin" / "plugin.json"):
        done = make_host().claude("plugin", "validate", str(target))
        assert done.returncode == 0, done.stdout
        assert "Validation passed" in done.stdout


@pytest.mark.slow
def test_it_sets_itself_up_once_and_holds_a_write(make_host):
    host = make_host()
    host.env |= {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("PIP_", "SSL_")) or name.lower().endswith("_proxy")
    }
    host.env["PATH"] = f"{sys.base_prefix}/bin:{host.env['PATH']}"
    held_then_approved(host, PLUGIN)
    ready = next(host.home.glob(".claude/plugins/data/*/ready"))
    made = ready.stat().st_mtime_ns
    host.run("check", bash("holdover doctor"), flags=PLUGIN)
    assert "the plugin" in host.model.main.news()
    assert "No problems" in host.model.main.news()
    host.run("/holdover:holdover hold", host.write_step("other.txt"), flags=PLUGIN)
    assert "Edits are held." in host.model.main.seen(0)
    assert not (host.project / "other.txt").exists()
    assert ready.stat().st_mtime_ns == made


def test_if_it_cannot_it_says_so_and_blocks_nothing(make_host):
    host = make_host()
    for name in ("python3", "python", "python3.11", "python3.12", "python3.13", "python3.14"):
        host.write(host.root / "old" / name, "#!/bin/sh\nexit 1\n").chmod(0o755)
    host.env["PATH"] = f"{host.root / 'old'}:{host.env['PATH']}"
    host.run("plan first", host.write_step(), flags=PLUGIN)
    assert "Holdover could not set up its dependencies" in host.model.main.seen(0)
    assert (host.project / "made.txt").exists()
