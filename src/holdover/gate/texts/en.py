TEXTS = {
    "opened": "gate open.",
    "opened_for": "gate open, for option {options} only.",
    "near_miss": "edits are still held. Type {word} on its own to approve.",
    "near_miss_with_options": (
        'edits are still held. Type {word} on its own to approve, or "option {label}" to choose.'
    ),
    "to_approve": "{why}. Type {word} to approve.",
    "why_request": "that reads as a new request, so edits are held",
    "why_denied": "a write was held in this turn",
    "why_scheduled": "scheduled work will find its edits held",
    "why_wrap_up": "you are wrapping up with a request still unapproved",
    "why_cron_text": "the text of a scheduled prompt cannot approve",
    "was_scheduled": "that prompt was not yours, so it approves nothing. Edits are held again.",
    "forked": ("a request still waits for your approval, as in the session that you forked."),
    "cleared": "edits are no longer held after compaction. Your request is still unapproved.",
    "kept": "edits are still held after compaction.",
    "left_over": "removed the left-over {file}. That approves nothing.",
    "too_long": (
        "a prompt this long is not read for approvals or answers. Send them in a message of "
        "their own."
    ),
    "ask_to_run": (
        "edits are held, and `{command}` is not known to only read. Yes runs just this call."
    ),
    "held_in": "Edits are held in session {session}.",
    "open_now": "The gate is open.",
    "open_in": "The gate is open in session {session}.",
    "was_open": "The gate was open already.",
    "only_ended": (
        "No running session is held. One that has ended stays held for a resume; for the latest:"
    ),
    "cannot_hold": 'The gate\'s mode is "off", so nothing can be held.',
    "upgrade": (
        "your hooks are from an earlier release, and still work. `{command}` adds the new ones."
    ),
}
