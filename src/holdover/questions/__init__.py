"""The registry of questions for the user.

The file: `language` has its words, `outline` and `reading` make each `entry` of it, `writing` puts
changes back, and `registry` keeps it on disk. `projects` says whose a question is.

A question's life: `actions` files, answers and closes it. `delivery` shows the `block`. `replies`
finds an answer in a prompt, `chat` records it, and `answers` brings it to the one session that is
to act. `seen` is what a session knows already. `guard` checks hand edits, and `repair` merges.
"""
