"""Stands for `claude -p`: fires a session's first hook, and ends as its argument says.

What the hook has told it is left in $TMPDIR/told.
"""

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.jobs import helpers
from tests.machine import HOOK, UNATTENDED

LIMIT = helpers.api_error("rate_limit", "Resets on Monday")
ENDINGS = {
    "finished": [helpers.said(os.environ.get("REPORT", "Done."))],
    "refused": [*helpers.refusal("npm install"), helpers.said("I need left-pad.")],
    "denied_by_us": [*helpers.refusal("a && b", "Holdover: half a check"), helpers.said("Done.")],
    "api_error": [helpers.api_error("server_error", "API Error: 500")],
    "rate_limit": [LIMIT],
    "weekly_limit": [LIMIT | {"quotaLimits": {"resetsAt": time.time() + 4 * 86_400}}],
    "not_logged_in": [helpers.api_error("authentication_failed", "Not logged in")],
    "max_turns": [helpers.MAX_TURNS],
    "unknown": [],
}

ending, script = sys.argv[1:]
session = uuid.uuid4().hex
transcript = Path(os.environ["TMPDIR"], session)
payload = json.dumps({"session_id": session, "transcript_path": str(transcript)}).encode()
env = os.environ | UNATTENDED | {"CLAUDE_PID": str(os.getpid())}
told = subprocess.check_output([*HOOK, "session-start"], input=payload, env=env)
context = json.loads(told)["hookSpecificOutput"]["additionalContext"]
transcript.with_name("told").write_text(context)
env |= {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}
code = subprocess.run(["sh", "-c", script], env=env).returncode
helpers.add_rows(transcript, helpers.PROMPT, *ENDINGS[ending])
helpers.add_rows(transcript, {"type": "cost-state", "totalCostUSD": 0.25})
sys.exit(code)  # with no SessionEnd and no StopFailure, as under the first release's settings
