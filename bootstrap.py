"""Sets Holdover up from a clone, with nothing but Python.

python3 bootstrap.py install [PROJECT] [OPTIONS]    install into .venv, and run `holdover install` in PROJECT
python3 bootstrap.py test [PYTEST OPTIONS]          add the development tools, and run the tests
python3 bootstrap.py dev                            only add the development tools
python3 bootstrap.py plugin FOLDER                  what the plugin runs: the dependencies, in FOLDER
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

CLONE = Path(__file__).resolve().parent
BIN = "Scripts" if os.name == "nt" else "bin"


def run(*command: object, cwd: Path = CLONE) -> None:
    if code := subprocess.run([str(word) for word in command], cwd=cwd, check=False).returncode:
        sys.exit(code)


def provide(folder: Path, *requirements: str) -> Path:
    """A virtual environment with these packages, and its interpreter. pip runs only if the project has changed."""
    python, stamp = folder / BIN / "python", folder / "provided"
    wanted = f"{requirements}\n{(CLONE / 'pyproject.toml').read_text('utf-8')}"
    has_python = python.exists() or python.with_suffix(".exe").exists()
    if has_python and stamp.exists() and stamp.read_text("utf-8") == wanted:
        return python
    # Debian ships ensurepip apart from Python. Its own pip can fill an environment just as well.
    has_own_pip = bool(find_spec("ensurepip"))
    if not has_own_pip and not find_spec("pip"):
        sys.exit("This Python has no pip.\nhint: on Debian or Ubuntu, `apt install python3-venv`")
    print(f"Installing into {folder} ...", flush=True)
    venv.create(folder, with_pip=has_own_pip, symlinks=os.name != "nt", clear=not has_python)
    pip = (
        [python, "-m", "pip"] if has_own_pip else [sys.executable, "-m", "pip", "--python", python]
    )
    run(*pip, "install", "--quiet", "--disable-pip-version-check", *requirements)
    stamp.write_text(wanted, "utf-8")
    return python


def install(arguments: list[str]) -> None:
    project = Path(
        arguments.pop(0) if arguments and not arguments[0].startswith("-") else "."
    ).resolve()
    if not project.is_dir():
        sys.exit(
            f"{project} is not a folder.\nhint: give the path of the project in which you run Claude Code"
        )
    if project == CLONE and "--user" not in arguments:
        sys.exit(
            "Which project?\nhint: python3 bootstrap.py install ~/my-project, or --user for all of them"
        )
    python = provide(CLONE / ".venv", "--editable", ".")
    run(python, "-EP", "-m", "holdover", "install", *arguments, cwd=project)
    command, link = python.with_name("holdover"), Path.home() / ".local" / "bin" / "holdover"
    if os.name != "nt" and "--dry-run" not in arguments and not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(command)
        print(f"Linked {link}, for your own terminal.")
    if link.resolve() != command or str(link.parent) not in os.get_exec_path():
        print(
            f"To call `holdover` yourself, put {link.parent if link.resolve() == command else command.parent} on PATH."
        )


def plugin(data: Path) -> None:
    """The plugin's folder moves with each update, so the environment only points at its source."""
    import tomllib  # not before the version check

    dependencies = tomllib.loads((CLONE / "pyproject.toml").read_text("utf-8"))["project"][
        "dependencies"
    ]
    provide(data / "venv", *dependencies)
    for folder in (data / "venv").glob(
        "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
    ):
        (folder / "holdover.pth").write_text(f"{CLONE / 'src'}\n", "utf-8")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            f"Holdover needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]}."
        )
    command, rest = "".join(arguments[:1]), arguments[1:]
    if command == "install":
        install(rest)
    elif command in ("test", "dev"):
        python = provide(CLONE / ".venv", "--editable", ".[dev]")
        if command == "test":
            run(python, "-m", "pytest", "-q", "-n", "auto", *rest)
    elif command == "plugin" and rest:
        plugin(Path(rest[0]))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
