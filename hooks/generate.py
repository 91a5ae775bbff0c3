"""Writes hooks/hooks.json and settings.example.json from the hook table.

A test checks that they are current.
"""

import json
from pathlib import Path

from holdover.host import client, registration

CLONE = Path(__file__).resolve().parent.parent
SET_UP_SECONDS = 300  # the plugin's first start installs its dependencies


def _plugin(event: str) -> registration.Json:
    launcher = f'sh "${{CLAUDE_PLUGIN_ROOT}}/hooks/plugin.sh" {event}'
    hook: registration.Json = {"command": registration.by_shell(launcher, event)}
    if event == "session-start":
        hook["timeout"] = SET_UP_SECONDS
    return hook


def _example(event: str) -> registration.Json:
    python = "/path/to/holdover/.venv/bin/python"
    script = f"/path/to/holdover/hooks/{event.replace('-', '_')}.py"
    command = registration.by_shell(f"'{python}' -EP '{script}'", event)
    return {"command": command, **client.DO_NOTHING}


def _no_sh_warning() -> registration.Json:
    """Without Git Bash, Windows runs hooks in PowerShell. To sh, all after the # is a comment."""
    text = (
        "Holdover is off: its plugin needs sh. "
        "Install Git for Windows, or use pipx and holdover install."
    )
    reply = json.dumps({"systemMessage": text})
    say = f"if (-not (Get-Command sh -ErrorAction SilentlyContinue)) {{ Write-Output '{reply}' }}"
    return {"type": "command", "command": f'echo " \\`" >/dev/null # " > $null; {say}'}


def generated() -> dict[Path, str]:
    plugin = registration.table(_plugin)
    plugin["SessionStart"][0]["hooks"].append(_no_sh_warning())
    tables = {
        CLONE / "hooks" / "hooks.json": plugin,
        CLONE / "settings.example.json": registration.table(_example),
    }
    return {path: json.dumps({"hooks": table}, indent=2) + "\n" for path, table in tables.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
