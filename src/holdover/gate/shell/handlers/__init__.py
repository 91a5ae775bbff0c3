"""The code that judges the calls of one program, or of one family of programs.

A handler is a function `(judge, name, words)`, where `words` are the arguments of the program
`name`. It returns if the call only reads, and raises Held if not. `tables.HANDLERS` says which
program has which; all other programs get `listed.check`.
"""
