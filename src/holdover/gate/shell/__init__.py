"""Decides whether a shell command only reads.

`script` lists the calls in a command, as far as the `grammar` can be trusted, and `judge` hands
each to its handler in `programs`, `runners`, `inline` or `python`. What is known of each program is
in commands.toml, which `tables` reads. The gate asks through `command` and `own`.
"""
