"""Our skills, which `install` copies beside the settings. The plugin uses them where they are."""

import os
from contextlib import suppress
from importlib.resources import files as package_files

from holdover.text import files

_MARK = "<!-- Written by `holdover install`, which replaces this file; `holdover uninstall` removes it. -->"


def wanted(folder: str) -> dict[str, str]:
    """Each file and its text, for the folder that holds a settings file."""
    return {
        os.path.join(
            folder, "skills", skill.name, "SKILL.md"
        ): f"{(skill / 'SKILL.md').read_text('utf-8')}\n{_MARK}\n"
        for skill in (package_files("holdover") / "skills").iterdir()
        if skill.is_dir()
    }


def is_ours(path: str) -> bool:
    return _MARK.encode() in (files.read_bytes(path) or b"")


def remove(folder: str) -> None:
    for path in filter(is_ours, wanted(folder)):
        files.remove(path)
        with suppress(OSError):  # if anything else is in them, they stay
            os.rmdir(os.path.dirname(path))
            os.rmdir(os.path.dirname(os.path.dirname(path)))
