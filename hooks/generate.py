"""Writes hooks/hooks.json and settings.example.json from the hook table. A test checks them."""

import json
from pathlib import Path

from holdover.host import registration

CLONE = Path(__file__).resolve().parent.parent


def _plugin(event: str) -> registration.Json:
    command = registration.by_shell(f'sh "${{CLAUDE_PLUGIN_ROOT}}/hooks/plugin.sh" {event}', event)
    return {"command": command, **({"timeout": 300} if event == "session-start" else {})}


def _example(event: str) -> registration.Json:
    script = f"/path/to/holdover/hooks/{event.replace('-', '_')}.py"
    return {
        "command": registration.by_shell(
            f"'/path/to/holdover/.venv/bin/python' -EP '{script}'", event
        )
    }


def _no_sh_warning() -> registration.Json:
    """Without Git Bash, Windows runs hooks in PowerShell. To sh, most of this is a comment."""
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
