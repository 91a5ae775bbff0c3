"""What a person's message means for the gate.

`lexicon` knows the words, `clauses` the grammar, and `offer` reads the agent's reply.
`tags` gives each clause of the `message` a tag, and the rules in `reading` decide on those.
"""
