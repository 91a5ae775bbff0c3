"""Stands for `claude -p`: fires a session's first and last hook, and ends as its argument says."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.machine import HOOK, UNATTENDED
from tests.runs import helpers

ENDINGS = {
    "finished": helpers.said("Done."),
    "api_error": helpers.api_error("server_error", "API Error: 500"),
    "usage_limit": helpers.api_error("rate_limit", "Resets 3am"),
    "max_turns": helpers.MAX_TURNS,
    "unknown": {},
}

ending, script = sys.argv[1:]
session = uuid.uuid4().hex
transcript = Path(os.environ["TMPDIR"], session)
payload = json.dumps({"session_id": session, "transcript_path": str(transcript)}).encode()
env = os.environ | UNATTENDED | {"CLAUDE_PID": str(os.getpid())}
subprocess.run([*HOOK, "session-start"], input=payload, env=env, capture_output=True, check=True)
code = subprocess.run(["sh", "-c", script]).returncode
helpers.add_rows(transcript, helpers.PROMPT, ENDINGS[ending])
sys.exit(code)  # with no SessionEnd and no StopFailure, as under the first release's settings
