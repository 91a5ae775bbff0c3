"""What a hook prints."""

import json

MAX_TEXT = 9_800  # from about 10,000 characters on, the host passes on only a preview


def render(
    event: str,
    *,
    decision: str,
    reason: str,
    context: str,
    notice: str,
    watch: list[str],
    tool_input: dict[str, object],
) -> str:
    """The reply to the event of that host name. With nothing to say, it is empty."""
    if event == "PreCompact":  # its output is added, as it is, to the instructions for the summary
        return context
    specific = {
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
        "additionalContext": context,
        "watchPaths": watch,
        "updatedInput": tool_input,
    }
    reply: dict[str, object] = {}
    if given := {key: value for key, value in specific.items() if value}:
        reply["hookSpecificOutput"] = {"hookEventName": event, **given}
    if notice:
        reply["systemMessage"] = notice
    return json.dumps(reply) + "\n" if reply else ""
