"""JSON for the frequent hooks.

`import json` also loads `re`, which takes longer than all the rest of such a hook. So this calls the C half of the
same library, and leaves whatever is unusual (an error, another interpreter) to `json` itself.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """Like `json.loads`, but nesting that is too deep is a ValueError too."""
    text = text.strip(" \t\r\n\ufeff")
    try:
        from _json import make_scanner

        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except (ImportError, AttributeError, TypeError, ValueError, StopIteration, SystemError):
        pass
    import json

    return json.loads(text)


def dumps(value: object) -> str:
    """One line of ASCII, so that no locale can spoil it."""
    try:
        from _json import encode_basestring_ascii, make_encoder

        return "".join(make_encoder(None, str, encode_basestring_ascii, None, ": ", ", ", False, False, True)(value, 0))
    except (ImportError, TypeError):
        import json

        return json.dumps(value, default=str)
