# SHIM: the whole file
from holdover.host.registration import EVENTS, WAKE_BY_SHELL

__all__ = ["EVENTS", "FORMAT_1", "WAKE_BY_SHELL"]

# Only tests/gate/test_mode_queries.py and tests/e2e/test_night.py use this.
FORMAT_1 = {
    **dict.fromkeys(("session-start", "user-prompt-submit", "subagent-start", "stop"), ""),
    "pre-tool-use": "",
    "post-tool-use": "^(Agent|ExitPlanMode)$",
}
