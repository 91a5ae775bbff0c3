"""Our skills, which `install` copies beside the settings. The plugin uses them where they are."""

import os
from contextlib import suppress
from importlib.resources import files as package_files

from holdover.core import files

_MARK = (
    "<!-- Written by `holdover install`, which replaces this file; "
    "`holdover uninstall` removes it. -->"
)


def wanted(folder: str) -> dict[str, str]:
    """Each file to write and its text, for the folder that holds a settings file."""
    texts = {}
    for skill in (package_files("holdover") / "skills").iterdir():
        if skill.is_dir():
            text = (skill / "SKILL.md").read_text("utf-8")
            texts[os.path.join(folder, "skills", skill.name, "SKILL.md")] = f"{text}\n{_MARK}\n"
    return texts


def is_ours(path: str) -> bool:
    return _MARK.encode() in (files.read_bytes(path) or b"")


def remove(folder: str) -> None:
    for path in filter(is_ours, wanted(folder)):
        files.remove(path)
        skill_folder = os.path.dirname(path)
        with suppress(OSError):  # a folder with anything else in it stays
            os.rmdir(skill_folder)
            os.rmdir(os.path.dirname(skill_folder))
