"""An MCP tool passes only if its name says that it reads."""

import re

_READS = """get list read search find fetch view show describe inspect lookup grep glob count browse
    explain whoami screenshot""".split()
# These read if they come first, or after a subject. After an unknown verb they are its object.
_READING_NOUNS = "stat status info tree diff logs snapshot".split()
_SUBJECTS = "git browser directory server file".split()
# These say "write" wherever they stand in the name.
_WRITES = """create write edit update delete remove replace rename move insert append upsert upload
    send execute exec modify destroy drop purge erase overwrite save set put add apply and or then
    mark clear reset revert restore fix""".split()
# These are nouns after a reading verb (get_commit), and verbs before it (commit_diff).
_WRITES_FIRST = """commit push merge run post patch comment deploy publish build install start stop
    kill close open cancel approve assign copy sync import export download generate make new change
    toggle enable disable archive empty reorder sort truncate rotate flush store record submit
    checkout format""".split()
_LONGEST_NAME = 500


def reads(tool_name: str) -> bool:
    name = tool_name[:_LONGEST_NAME].split("__", 2)[-1]
    words: list[str] = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if any(word in _WRITES for word in words):
        return False
    for at, word in enumerate(words):
        if word in _WRITES_FIRST:
            return False
        if word in _READS:
            return True
        if word in _READING_NOUNS:
            return at == 0 or words[0] in _SUBJECTS
        if word == "resolve":  # resolve_library_id, but not resolve_thread
            return words[-1] == "id"
        if word == "log":  # git_log, but not log_event
            return words[:at] == ["git"]
    return False
