"""What a hook prints."""

import json
from typing import TypedDict

from holdover.host import client
from holdover.text.display import clip, plain


class Extra(TypedDict, total=False):
    watch: list[str]  # SessionStart and CwdChanged: the files whose changes fire FileChanged
    tool_input: dict[str, object]  # PreToolUse: what the call gets in the place of its own


MAX_TEXT = 9_800  # from about 10,000 characters on, the host passes on only a preview


def render(event: str, decision: str, reason: str, context: str, notice: str, extra: Extra) -> str:
    """The reply to the event of that host name. With nothing to say, it is empty."""
    if event == "PreCompact":  # its output is added, as it is, to the instructions for the summary
        return plain(clip(context, MAX_TEXT))
    # At Stop, context costs a turn whose message replaces the report. No notice is worth that.
    if notice and event != "Stop" and not client.shows_notices():
        context = f"{context}\n\nPass this on to the user, who cannot see it: {notice}".lstrip()
    texts = {
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
        "additionalContext": context,
    }
    specific: dict[str, object] = {
        key: plain(clip(value, MAX_TEXT)) for key, value in texts.items() if value
    }
    more = {"watchPaths": extra.get("watch"), "updatedInput": extra.get("tool_input")}
    specific |= {key: value for key, value in more.items() if value}
    reply: dict[str, object] = {}
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": event, **specific}
    if notice:
        reply["systemMessage"] = plain(clip(notice, MAX_TEXT))
    return json.dumps(reply) + "\n" if reply else ""
