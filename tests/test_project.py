"""The project's own shape."""

import ast
import json
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import holdover
from holdover.core.config_schema import UserConfig
from holdover.host.table import EVENTS
from tests.machine import CLONE, Reply


def test_imports_run_downward():
    done = subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"],
        cwd=CLONE,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert "2 kept" in done.stdout


def test_no_module_needs_posix():
    nodes = [
        node
        for path in (CLONE / "src").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    ]
    imported = {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert "os" in imported
    assert not imported & {
        "fcntl",
        "pwd",
        "grp",
        "resource",
        "termios",
        "tty",
        "pty",
        "select",
    }


def test_the_plugin_and_the_example_come_from_the_hook_table():
    for path, text in runpy.run_path(CLONE / "hooks" / "generate.py")["generated"]().items():
        assert path.read_text("utf-8") == text, "run hooks/generate.py"
    assert (
        json.loads((CLONE / ".claude-plugin" / "plugin.json").read_text())["version"]
        == holdover.__version__
    )


def test_the_matcher_is_anchored():
    matcher = EVENTS["pre-tool-use"][1]
    assert [
        name
        for name in ("Write", "TodoWrite", "Read", "mcp__a__b", "BashOutput")
        if re.search(matcher, name)
    ] == [
        "Write",
        "mcp__a__b",
    ]


@pytest.mark.parametrize("event", EVENTS)
def test_each_script_runs_on_an_empty_payload(machine, event):
    command = [sys.executable, CLONE / "hooks" / f"{event.replace('-', '_')}.py", "--debug"]
    reply = Reply(
        subprocess.run(
            command, input=b"{}", cwd=machine.project, env=machine.env, capture_output=True
        )
    )
    assert f"event  {event}" in reply.stderr
    assert not reply.notice


def test_the_documented_config_is_the_models_defaults():
    example = re.search(
        r"```toml\n(.*?)```", (CLONE / "docs" / "configuration.md").read_text("utf-8"), re.DOTALL
    )[1]
    assert tomllib.loads(example) == UserConfig().model_dump()


def test_links_in_the_docs_lead_somewhere():
    pages = [CLONE / "README.md", CLONE / "CHANGELOG.md", *(CLONE / "docs").glob("*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(((?:docs/|\.\./)[^)#]+|\w+\.md)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as Debian 12 has it, matches those wrongly. `(?>(?:…)*)` is safe."""
    sources = {path.name: path.read_text("utf-8") for path in (CLONE / "src").rglob("*.py")}
    assert [name for name, text in sources.items() if re.search(r"(?<!\\)\)[*+?]\+", text)] == []
