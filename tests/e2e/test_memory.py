"""The memory folder is where the host's own prompt says it is."""

import re

import pytest

from tests.e2e.host import bash

pytestmark = pytest.mark.slow

ASK = bash("cd /; holdover ask Where? --expect a --done-when b")


def assert_same_folder(host, cwd=None):
    host.cli("install", "--user")
    host.run("work", ASK, cwd=cwd)
    hosts_folder = re.search(r"memory[^\n`]* at `([^`]+?)/?`", host.model.main.seen(0))[1]
    assert [str(path.parent) for path in host.root.rglob("user-question-registry.md")] == [
        hosts_folder
    ]
    assert len(host.json("questions", cwd=cwd)) == 1


@pytest.mark.parametrize(
    "name",
    [
        "新聞 🚀",
        "cafe\u0301",
        'it\'s a "$dir"',
        "/".join(["a-long-folder-name"] * 12),
        "新/" * 110 + "z",
    ],
)
def test_by_the_projects_path(make_host, name):
    assert_same_folder(make_host(name))


def test_in_a_linked_worktree(make_host):
    host = make_host()
    assert_same_folder(host, host.worktree("lane"))


@pytest.mark.parametrize("in_git", [True, False])
def test_in_a_subfolder(make_host, in_git):
    host = make_host()
    if in_git:
        host.git("init")
    assert_same_folder(host, host.write("src/app.py", "").parent)


def test_in_a_worktree_of_a_bare_repository(make_host):
    host = make_host()
    host.worktree("unused")
    host.git("clone", "--bare", host.project, host.root / "bare.git")
    host.git("worktree", "add", host.root / "tree", cwd=host.root / "bare.git")
    assert_same_folder(host, host.root / "tree")


def test_through_a_symlink(make_host):
    host = make_host()
    (host.root / "link").symlink_to(host.project)
    assert_same_folder(host, host.root / "link")


def test_with_a_config_dir(make_host):
    host = make_host()
    host.env["CLAUDE_CONFIG_DIR"] = str(host.root / "con fig's $x")
    assert_same_folder(host)


@pytest.mark.parametrize(
    "file",
    [".claude/settings.json", ".claude/settings.local.json", "../home/.claude/settings.json"],
)
@pytest.mark.parametrize("folder", ["~/notes/", "relative/is/ignored"])
def test_with_auto_memory_directory(make_host, file, folder):
    host = make_host()
    host.settings(file, autoMemoryDirectory=folder)
    assert_same_folder(host)


@pytest.mark.parametrize(
    "names",
    [
        "CLAUDE_CODE_REMOTE_MEMORY_DIR",
        "CLAUDE_COWORK_MEMORY_PATH_OVERRIDE CLAUDE_CODE_REMOTE_MEMORY_DIR autoMemoryDirectory",
        "CLAUDE_CODE_REMOTE_MEMORY_DIR autoMemoryDirectory",
        "CLAUDE_CODE_PROJECT_DIR_NAME",
        "CLAUDE_CODE_PROJECT_DIR_NAME CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_PROJECT_DIR_NAME CLAUDE_CONFIG_DIR CLAUDE_CODE_REMOTE_MEMORY_DIR",
    ],
)
def test_with_the_hosts_variables(make_host, names):
    host = make_host()
    for name in names.split():
        if name == "autoMemoryDirectory":
            host.settings(autoMemoryDirectory="~/notes")
        else:
            host.env[name] = "shop" if name.endswith("NAME") else str(host.root / name.lower())
    assert_same_folder(host)
