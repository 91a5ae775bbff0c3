"""An MCP tool passes only if its name says that it reads."""

import re

_READS = frozenset(
    """get list read search find fetch view show describe inspect lookup grep glob count stat status info tree browse
    explain diff log logs whoami screenshot snapshot resolve""".split()
)
# These say "write" wherever they stand in the name.
_WRITES = frozenset(
    """create write edit update delete remove replace rename move insert append upsert upload send execute exec modify
    destroy drop purge erase overwrite save set put add apply and or then mark clear reset revert restore fix""".split()
)
# These are nouns after a reading verb (get_commit), and verbs before it (commit_diff).
_WRITES_FIRST = frozenset(
    """commit push merge run post patch comment deploy publish build install start stop kill close open cancel approve
    assign copy sync import export download generate make new change toggle enable disable archive empty reorder sort
    truncate rotate flush store record submit checkout format""".split()
)
_ONLY_FIRST = frozenset(
    "stat status info tree diff log logs snapshot".split()
)  # nouns, after an unknown verb


def reads(tool_name: str) -> bool:
    name = tool_name.split("__", 2)[-1]
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if _WRITES.intersection(words):
        return False
    for at, word in enumerate(words):
        if word in _WRITES_FIRST:
            return False
        if word in (
            "resolve",
            "log",
        ):  # resolve_library_id and git_log read; resolve_thread and log_event do not
            return words[-1] == "id" if word == "resolve" else words[:at] == ["git"]
        if word in _READS:
            return (
                word not in _ONLY_FIRST
                or at == 0
                or words[0] in ("git", "browser", "directory", "server", "file")
            )
    return False
