"""Decides whether a shell command only reads.

`script` lists the calls in a command, and `judge` hands each call to the handler of its program.
What is known of each program is in `tables`.
"""
