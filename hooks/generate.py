"""Writes hooks/hooks.json and settings.example.json from the hook table. A test checks that they are current."""

import json
from pathlib import Path

from holdover.host import registration

CLONE = Path(__file__).resolve().parent.parent


def _plugin(event: str) -> registration.Json:
    command = registration.by_shell(f'sh "${{CLAUDE_PLUGIN_ROOT}}/hooks/plugin.sh" {event}', event)
    return {"command": command, **({"timeout": 300} if event == "session-start" else {})}


def _example(event: str) -> registration.Json:
    script = f"/path/to/holdover/hooks/{event.replace('-', '_')}.py"
    return {"command": registration.by_shell(f"'/path/to/holdover/.venv/bin/python' -EP '{script}'", event)}


def generated() -> dict[Path, str]:
    tables = {CLONE / "hooks" / "hooks.json": _plugin, CLONE / "settings.example.json": _example}
    return {path: json.dumps({"hooks": registration.table(entry)}, indent=2) + "\n" for path, entry in tables.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
