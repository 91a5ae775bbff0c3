"""The words of each language, one file a language. Every file in this folder is loaded.

A file has `WORDS`: for each sense, its phrases, parted by commas. Case, accents, hyphens and
apostrophes do not matter. A phrase may have several senses, and where two phrases begin alike the
longer wins, so "if needed" can be filler although "if" is a condition.

`CUES` has the same form, for the senses that only the agent's reply is read for.

A file may also have `PAST_ENDINGS`, which mark a verb as a report, and `SAME_LETTERS`, two strings
that pair each letter with another way to write it.
"""

from typing import Literal

Sense = Literal[
    # Agreeing, from the strongest to the weakest
    "firm",  # "yes please": no remark that follows can undo it
    "yes",  # agrees, even with no comma after it
    "agree",  # agrees only as a whole clause: "absolutely", but not "absolutely broken"
    "okay",  # may only acknowledge
    "fine",  # the same, only as a whole clause: "continue", but not "continue the audit"
    "thanks",
    # Handing over
    "trust",  # "use your judgement"
    "consult",  # "wait for me", which hands over once it is negated
    "away",  # "I'm going to bed"
    # Refusing
    "no",
    "not",
    "without",
    "decline",  # "skip", "never mind"
    "object",  # turns the offer down wherever it stands: "instead", "myself"
    "stop",
    "hands off",  # "no code changes"
    "edit",  # the verbs of "don't edit yet"
    "anything",  # its widest objects
    "code",
    "yet",
    "discuss",  # "show me a plan": with "first", it holds, as "consult" does
    # Conditions
    "if",  # a condition wherever it stands
    "when",  # a condition at the start of a clause
    "when last",  # a condition at the end of a clause
    "later",
    "own step",  # "I need to ask": the user has something to do before deciding
    "first",
    "report",  # "let me know": a condition beside it is on the telling alone
    # Asking
    "wh",  # asks at the start of a clause
    "asks",  # asks wherever it stands
    "asks last",  # asks at the end of a clause
    "auxiliary",  # asks if it opens a clause and a subject follows
    "look",  # a verb that changes nothing
    "probe",  # those of them that, after a bug report, are the first step of its fix
    "draft",  # with "plan", a verb that changes nothing
    "plan",
    # Ordering
    "change",
    "do",  # a verb that can point back at any proposal
    "run",  # an order that changes no file
    "that",  # what "do" points back with
    "polite",  # "can you", which makes an order of a question
    "bid",  # "let's", "please": a verb follows
    "wish",  # "should", "I want"
    # Stating
    "subject",
    "is",
    "seems",  # with a word of favour, it agrees: "sounds reasonable"
    "denial",  # "isn't"
    "past",
    "trouble",
    "says",
    # Choosing
    "pick",
    "option",
    "which",
    "favour",
    "all",
    "1st",
    "2nd",
    "3rd",
    "4th",
    "last",
    # Small words
    "filler",
    "little",
    "and",
    "also",
    "now",
    "but",
    "or",
    "with",
    "preposition",
    "etcetera",  # a hold word that also ends a list, and so holds only where it opens a message
    "because",
    "wrap up",
    # The cues in the agent's reply
    "invite",  # "want me to"
    "check",  # in a question, asks about a proposal: "sound good?"
    "propose",
    "recommend",
    "no offer",  # "anything else?"
    # Errands
    "stage",
    "commit",
    "amend",
    "push",
    "pull request",
    "branch",
    "merge",
    "pull",
    "make",  # "open" a pull request
    "git",  # a remote or a usual branch
    "work",  # what is committed: "changes"
    "message",
    # From the config, and so in no language's file
    "approval word",
    "hold word",
]
