"""The one entry point. It loads only what its caller needs, since a hook runs on every edit."""

import gc
import os
import sys


def main(arguments: list[str] | None = None) -> None:
    # Nothing lives long enough to need the cycle collector, which would cost a tenth of the time.
    gc.disable()
    try:
        _dispatch(sys.argv[1:] if arguments is None else arguments)
    finally:
        gc.freeze()


def _dispatch(arguments: list[str]) -> None:
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        sys.exit(_hook(arguments[1:]))
    if arguments == ["status", "--line"]:
        from holdover.cli import status_line

        sys.exit(status_line.main())
    from holdover.cli import app

    app.main(arguments)


def _hook(arguments: list[str]) -> int:
    # GitHub's Copilot CLI runs Claude Code's hooks too. Only its hooks get this variable.
    if (
        "COPILOT_PROJECT_DIR" in os.environ
        or os.environ.get("HOLDOVER", "").strip().lower() == "off"
    ):
        return 0
    head = b""
    if arguments == ["pre-tool-use"] and sys.stdin:
        from holdover.events import fast

        head = sys.stdin.buffer.read(fast.LONGEST_PAYLOAD)
        if fast.passes(head):
            return 0
    from holdover.events import boundary

    return boundary.main(arguments, head)


if __name__ == "__main__":
    main()
