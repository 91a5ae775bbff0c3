"""Sets Holdover up from a clone, with nothing but Python.

python3 bootstrap.py install [PROJECT] [OPTIONS]  install into .venv, then `holdover install` there
python3 bootstrap.py test [--slow] [OPTIONS]      add the development tools, and run pytest
python3 bootstrap.py dev                          only add the development tools
python3 bootstrap.py plugin FOLDER                the plugin's set-up: the dependencies, in FOLDER
"""

from __future__ import annotations  # an old Python must get as far as the version check

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

CLONE = Path(__file__).resolve().parent
VENV = CLONE / ".venv"
BIN = "Scripts" if os.name == "nt" else "bin"
SITE_PACKAGES = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"


def run(*command: object, cwd: Path = CLONE) -> None:
    done = subprocess.run([str(word) for word in command], cwd=cwd, check=False)
    if done.returncode:
        sys.exit(done.returncode)


def provide(folder: Path, *requirements: str) -> Path:
    """The interpreter of an environment with these packages. pip runs only after a change."""
    python = folder / BIN / "python"
    stamp = folder / "provided"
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
    pip = [python, "-m", "pip"]
    if not has_own_pip:
        pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--quiet", "--disable-pip-version-check", *requirements)
    stamp.write_text(wanted, "utf-8")
    return python


def install(arguments: list[str]) -> None:
    project, options = Path.cwd().resolve(), arguments
    if arguments and not arguments[0].startswith("-"):
        project, options = Path(arguments[0]).resolve(), arguments[1:]
    if not project.is_dir():
        hint = "give the path of the project in which you run Claude Code"
        sys.exit(f"{project} is not a folder.\nhint: {hint}")
    if project == CLONE and "--user" not in options:
        hint = "python3 bootstrap.py install ~/my-project --local, or --user for all of them"
        sys.exit(f"Which project?\nhint: {hint}")
    python = provide(VENV, "--editable", ".")
    if "--dry-run" not in options:
        put_on_path(python.with_name("holdover"))
    run(python, "-EP", "-m", "holdover", "install", *options, cwd=project)


def put_on_path(command: Path) -> None:
    """Link the command into ~/.local/bin if the name is free, and say what is left to do."""
    link = Path.home() / ".local" / "bin" / "holdover"
    if os.name != "nt" and not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(command)
        print(f"Linked {link}, for your own terminal.", flush=True)
    folder = link.parent if link.resolve() == command else command.parent
    if str(folder) not in os.get_exec_path():
        print(f"To call `holdover` yourself, put {folder} on your PATH.", flush=True)


def provide_tools() -> Path:
    return provide(VENV, "--editable", ".[dev]")


def plugin(data: Path) -> None:
    """The plugin's folder moves with each update, so the environment only points at its source."""
    import tomllib  # new in 3.11, so not before the version check

    project = tomllib.loads((CLONE / "pyproject.toml").read_text("utf-8"))["project"]
    provide(data / "venv", *project["dependencies"])
    for folder in (data / "venv").glob(SITE_PACKAGES):
        (folder / "holdover.pth").write_text(f"{CLONE / 'src'}\n", "utf-8")


def main(command: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        version = sys.version.split()[0]
        sys.exit(f"Holdover needs Python 3.11 or later, and {sys.executable} is {version}.")
    if command == "install":
        install(list(arguments))
    elif command == "test":
        run(provide_tools(), "-m", "pytest", "-q", "-n", "auto", *arguments)
    elif command == "dev":
        provide_tools()
    elif command == "plugin" and arguments:
        plugin(Path(arguments[0]))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
