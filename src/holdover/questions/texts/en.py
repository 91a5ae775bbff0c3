"""What a person reads of the questions, in English."""

TEXTS = {
    # What the registry stores. See FORMER_TEXTS before changing one.
    "title": "Questions for the user",
    "intro": (
        "An entry leaves Open only once it has an answer and proof of its criterion. None expires."
    ),
    "count": "{number} open",
    "colon": ": ",
    "none": "_(none)_",
    "chat": "typed in the chat",
    "terminal": "given in a terminal",
    "phone": "given on a phone",
    "relayed": "relayed by the agent",
    "dialog": "given in Claude Code's dialog",
    "prompt": "given in the prompt of an unattended run",
    "asserted": "asserted, not run",
    # A question
    "recommended": "recommended",
    "overdue": "OVERDUE",
    "claims_settled": "its text claims that it is resolved",
    "also": "also asked as {twins}",
    "today": "today",
    "yesterday": "yesterday",
    "days": "{number} days ago",
    "years": "{number} years ago",
    "main": "main",
    "ambiguous": "day or month first? Write it as YYYY-MM-DD",
    "incomplete": "Incomplete (line {line}), missing: {fields}",
    "is_waiting": "Open: it waits for the user.",
    "is_answered": "Answered: it waits to be acted on, and closed.",
    "is_proved": "Closed.",
    "is_withdrawn": "Withdrawn by the user.",
    # The block
    "heading": "Questions for you ({number})",
    "how": (
        'To answer, type "{id}: a number or your words" in the chat, or run `holdover inbox` in a '
        "terminal."
    ),
    "earlier_ones": "Still open, as shown before: {number} ({ids}).",
    "agents_word": "Settled on the agent's word",
    "reopen": "If that is wrong, reopen it: holdover ask --id {id}",
    "unproved": "Answered, and waiting for the agent's proof: {number}.",
    "other_lanes": "In other lanes: {number}.",
    "other_projects": (
        "For other projects that share this memory folder: {number}. `holdover inbox` has them."
    ),
    "shortened": "Details were left out; `holdover questions` has them all.",
    "cut": "{number} more, and the details, were left out; they are in {path}",
    "waiting": (
        "Holdover: questions from earlier sessions still wait for you: {number}. They will follow "
        "this work."
    ),
    "no_questions": "No open questions.",
    "none_in_sight": "No open questions that can be shown.",
    "no_answered": "No answered questions.",
    "not_proved": "not yet",
    # Answering
    "recorded": 'Holdover: {id} "{question}" answered: {answer}',
    "answered_as": "{id} answered: {answer}",
    "dropped": "{id} is withdrawn.",
    "until_proved": "It stays open until this is proved: {criterion}",
    "not_recorded": "nothing recorded for {id}. {why}",
    "not_as_shown": ("It has changed since you saw it. Please answer it as it is now:\n{question}"),
    "not_an_answer": (
        'Holdover: nothing recorded for {id} "{question}". To answer it, send "{id}: …" as a '
        "message of its own."
    ),
    "no_approval": (
        'Holdover: that neither answers {id} nor approves anything. To answer, type "{id}: …"; '
        "to approve, leave {id} out."
    ),
    "not_yet": "your answer to {ids} is not recorded yet.",
    "no_such": "There is no question {id}.",
    "see_list": "`holdover questions` lists the open ones",
    "is_closed": "{id} is closed already.",
    "has_changed": "{id} has been changed or removed in the meantime.",
    "reopens": "`holdover ask --id {id}` opens it again",
    "belongs_to": "{id} belongs to {project}.",
    "answer_there": "answer it there, or with `holdover inbox`",
    "no_advice": "{id} has no recommendation.",
    "own_words": "give a number, or your own words",
    "later": "Ask me later",
    "you_decide": "You decide",
    # The inbox
    "inbox_keys": (
        'Questions: {number}. Type a number or your answer. Enter skips; "/back", "/withdraw '
        'REASON", "/quit".'
    ),
    "your_answer": "Your answer",
    "arrows": "↑↓ to pick, or type",
    "accept": "Accept the recommendation",
    "read_plan": "Read the plan",
    "skip": "Skip",
    "back": "Back",
    "drop": "Withdraw this question without answering (add your reason)",
    "quit": "Quit",
    "needs_reason": (
        "Withdrawing a question needs its reason, as in: /withdraw the feature was cancelled"
    ),
    "no_command": "{typed} is no command, and was not recorded. The commands are: {commands}.",
    "if_an_answer": "If it was your answer, put it in quotes.",
    "no_plan": "{id} has no plan.",
    "tally": "{settled} settled, {left} still open.",
    # Why a question may be out of sight, and the cure
    "stray": '{path}, line {line}, is not readable as an entry: "{text}".',
    "make_entry": (
        "If it is a question, make it a heading or a bullet under Open; if not, move it out."
    ),
    "more_strays": "Other lines that are not readable as entries: {number}.",
    "see_all": "`holdover questions` lists them.",
    "no_open_section": '{path} has text but no Open section. Line {line}: "{text}".',
    "add_heading": 'Put "## Open" above its questions.',
    "conflict": "{path} has a merge conflict at line {line}.",
    "conflict_copy": "{path} is a conflicting copy of the registry.",
    "stale": "{path} is out of date: its archive has closed {ids}.",
    "ambiguous_id": "Two open questions are called {id}.",
    "left_behind": "{folder} is gone, and has left open questions behind ({number}), in {path}.",
    "run_repair": "Run `holdover repair`.",
    "repair_from": (
        "If that was this project, run `holdover repair --from {folder}`. If not, settle them in "
        "`holdover inbox`, or delete that file."
    ),
    "other_file": "{path} looks like a registry, and is not read.",
    "merge_it": (
        "If it is a copy of this one, run `holdover repair --from {path}`. If not, rename it."
    ),
    "name_it": 'To use it, set questions.file = "{name}" in .claude/holdover.toml.',
    "deleted": "{path} is gone or empty, but MEMORY.md still counts open questions: {number}.",
    "restore_it": "Restore it from a backup, or delete its line in MEMORY.md.",
}
