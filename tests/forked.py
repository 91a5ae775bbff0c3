"""Runs Holdover in a fork of the test process, which is quick since its modules are loaded."""

import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
import traceback

import holdover
from holdover.__main__ import main

for module in pkgutil.walk_packages(holdover.__path__, "holdover."):
    importlib.import_module(module.name)


def run(arguments, stdin, cwd, env):
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        given.write(stdin)
        given.seek(0)
        if not (child := os.fork()):
            _child(arguments, (given, out, err), cwd, env)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, code, out.read(), err.read())


def _child(arguments, files, cwd, env):
    code = 1
    try:
        for number, file in enumerate(files):
            os.dup2(file.fileno(), number)
        sys.stdin, sys.stdout, sys.stderr = (
            os.fdopen(n, mode, 1, closefd=False) for n, mode in enumerate("rww")
        )
        os.environ.clear()
        os.environ.update(env)
        tempfile.tempdir = None
        os.chdir(cwd)
        main(arguments)
    except SystemExit as leaving:
        code = (
            int(leaving.code or 0)
            if not isinstance(leaving.code, str)
            else print(leaving.code, file=sys.stderr) or 1
        )
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
