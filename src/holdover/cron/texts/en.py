TEXTS = {
    "would_run": "Would run the command: {work}.",
    "would_wait": "Would start nothing: {obstacle}.",
    "would_put_off": "Would start nothing: {work}, but {obstacle}.",
    # Why there is work
    "forced": "--force was given",
    "first_time": "this command has not run here before",
    "answered": "you have settled {ids}",
    "ledger_changed": "a ledger has changed",
    "path_changed": "{path} has changed",
    "goes_on": "the last run changed something, and did not end the task",
    "retry": "the last run did not finish",
    "unseen": "the last holdover run was killed, and its command may have left work",
    # Why nothing starts
    "no_work": "there is no work",
    "busy": "another run of this lane is going",
    "person_at_work": "your session in this folder has been active in the last {minutes} minutes",
    "gave_up": "holdover run has given up (--force tries again)",
    "pausing": "the next try is at {time}",
    "at_cap": "today's runs have reached --max-runs {cap}",
    # After a run
    "not_started": (
        "holdover run: cannot start {cause}\n"
        "hint: give the program's full path, or set PATH in the crontab"
    ),
    "tries_later": "holdover run: the next try is at {time}.",
    "not_forced": "holdover run: nothing was started, since another run of this lane is going.",
    "no_hooks": (
        "holdover run: no hook of ours has run in this folder.\n"
        "hint: if `holdover doctor` finds none, run `holdover install --local`"
    ),
    "gives_up": (
        "holdover run: giving up after {number} failures in a row. The last one: {cause}\n"
        "It starts again after an answer, a change to the ledger or the command, or with --force."
    ),
    "not_for_agents": "`holdover run` is for cron or a terminal, not for Claude Code's shell.",
    "not_for_agents_hint": "run the command itself; --dry-run works here",
}
