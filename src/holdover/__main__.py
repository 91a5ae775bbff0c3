"""The one entry point. A hook and the status line are dispatched before the CLI and its libraries are imported."""

from __future__ import annotations

import sys


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["hook"] and "--help" not in arguments:
        from holdover.events import boundary

        sys.exit(boundary.main(arguments[1:]))
    if arguments == ["status", "--line"]:
        from holdover.cli import status_line

        sys.exit(status_line.main())
    from holdover.cli import app

    app.main(arguments)


if __name__ == "__main__":
    main()
