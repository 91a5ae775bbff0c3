"""The one entry point. Hooks and the status line start before the CLI's libraries load."""

import gc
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
        from holdover.events import boundary
        from holdover.host import client

        sys.exit(0 if client.runs_this_hook() else boundary.main(arguments[1:]))
    if arguments == ["status", "--line"]:
        from holdover.cli import status_line

        sys.exit(status_line.main())
    from holdover.cli import app

    app.main(arguments)


if __name__ == "__main__":
    main()
