TEXTS = {
    "api_error": "{detail}",
    "usage_limit": "usage limit: {detail}",
    "max_turns": "it reached --max-turns",
    "interrupted": "it ended in the middle of a turn",
    "unseen": "holdover run was killed before the command ended",
    "signal": "it was stopped by {detail}",
    "exit_code": "the command exited with code {detail}",
    "time_limit": "it reached its time limit",
    "unexplained": "Claude Code exited with code {detail}, and left no record of why",
    "no_hooks": "Claude Code ran without Holdover's hooks, and exited with code {detail}",
    "not_started": "the command could not be started: {detail}",
    "gate": "its edits needed your approval",
    "cap": "it has reached its daily cap (--max-runs {detail}), with work left",
    "cap_before_answer": (
        "your answer waits until tomorrow, because of the daily cap (--max-runs {detail})"
    ),
}
