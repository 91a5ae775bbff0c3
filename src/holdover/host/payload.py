"""What a hook is sent. Unknown fields are ignored, and a missing or mistyped one reads as empty."""

import json
import re
from typing import Any, BinaryIO

from holdover.host import tools

MAX_PAYLOAD = 64 * 2**20


class Payload:
    def __init__(self, data: dict[str, Any], fault: str = "") -> None:
        self._data = data
        self.fault = fault  # why the payload could not be read, if it could not
        self.session_id = text(data, "session_id")
        self.transcript_path = text(data, "transcript_path")
        self.cwd = text(data, "cwd")
        self.agent_id = text(data, "agent_id")
        self.source = text(data, "source")
        self.prompt = text(data, "prompt")
        self.prompt_id = text(data, "prompt_id")
        self.tool_name = text(data, "tool_name")
        self.call_id = text(data, "tool_use_id")
        self.tool_input = table(data, "tool_input")
        self.tool_response = table(data, "tool_response")
        self.command = text(self.tool_input, "command")
        self.file_path = text(
            self.tool_input, "notebook_path" if self.tool_name == "NotebookEdit" else "file_path"
        )
        self.in_plan_mode = data.get("permission_mode") == "plan"
        self.reply = text(data, "last_assistant_message")
        self.error = text(data, "error")  # at StopFailure, such as rate_limit
        self.stop_hook_active = data.get("stop_hook_active") is True

    @property
    def lifts_sandbox(self) -> bool:
        return bool(self.tool_input.get("dangerouslyDisableSandbox"))

    @property
    def only_listens(self) -> bool:
        """A Monitor of a web socket runs no command."""
        return (
            self.tool_name == "Monitor"
            and "ws" in self.tool_input
            and "command" not in self.tool_input
        )

    @property
    def has_command(self) -> bool:
        return isinstance(self.tool_input.get("command"), str)

    @property
    def changes_something(self) -> bool:
        """For the tools that are neither edits nor shells."""
        if self.tool_name == tools.WORKFLOW:
            return "isolation" in text(self.tool_input, "script")
        key, harmless = tools.HARMLESS_WITH.get(self.tool_name, ("", ("",)))
        return text(self.tool_input, key) not in harmless

    @property
    def action(self) -> str:
        return text(self.tool_input, "action") or text(self.tool_input, "method")

    @property
    def seconds_since_reply(self) -> float | None:
        """At a resume or a fork."""
        seconds = self._data.get("seconds_since_last_response")
        return seconds if isinstance(seconds, int | float) else None

    @property
    def only_launched(self) -> bool:
        """Whether the subagent goes on in the background."""
        return text(self.tool_response, "status").endswith("_launched")

    @property
    def is_between_agents(self) -> bool:
        """Whether a plan was accepted by another agent, and not by the user."""
        return bool(
            self.agent_id or any(map(self.tool_response.get, ("isAgent", "awaitingLeaderApproval")))
        )

    @property
    def prompt_to_schedule(self) -> str:
        return text(self.tool_input, "prompt")[:1000]

    @property
    def scheduled_prompts(self) -> list[str]:
        return [text(cron, "prompt") for cron in objects(self._data, "session_crons")]

    @property
    def subagent_is_running(self) -> bool:
        tasks = objects(self._data, "background_tasks")
        ended = ("completed", "failed", "killed", "stopped")
        return any(
            task.get("type") in ("subagent", "workflow") and task.get("status") not in ended
            for task in tasks
        )


def bash_call(command: str, cwd: str, session_id: str) -> Payload:
    return Payload(
        {
            "tool_name": "Bash",
            "tool_input": {"command": command},
            "cwd": cwd,
            "session_id": session_id,
        }
    )


def read(stream: BinaryIO, head: bytes = b"") -> Payload:
    """Never fails: of a payload that cannot be read, what names its session is saved."""
    raw = head + stream.read(MAX_PAYLOAD + 1)
    if len(raw) > MAX_PAYLOAD:
        while stream.read(2**20):  # a closed pipe would be an error in the host
            pass
        return _salvage(raw, f"it is over the limit of {MAX_PAYLOAD // 2**20} MB")
    return parse(raw)


def parse(raw: bytes) -> Payload:
    try:
        data = json.loads(raw.decode("utf-8", "replace").removeprefix("\ufeff"))
    except MemoryError:
        return _salvage(raw, "there is not enough memory for it")
    except (ValueError, RecursionError) as error:
        return _salvage(raw, f"it is not JSON ({error})" if raw.strip() else "it is empty")
    if not isinstance(data, dict):
        return _salvage(raw, "it is not a JSON object")
    for key in ("session_id", "tool_name", "prompt"):
        if not isinstance(data.get(key, ""), str):
            return _salvage(raw, f"its {key} is not a string")
    return Payload(data)


def text(data: dict[str, Any], key: str) -> str:
    value = data.get(key)
    return value if isinstance(value, str) else ""


def objects(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = data.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def table(data: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := data.get(key), dict) else {}


def _salvage(raw: bytes, fault: str) -> Payload:
    ends = (raw[:8192] + raw[-8192:]).decode("utf-8", "replace")
    found = re.findall(r'"(session_id|cwd)": ?"([^"\\]{1,4096})"', ends)
    return Payload(dict(reversed(found)), fault)
