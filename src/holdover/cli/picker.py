"""One line of input under a menu. The arrow keys fill the line in, or anything can be typed."""

import shutil
import textwrap

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from holdover.core.display import plain

_INDENT = "     "


def pick(menu: dict[str, str], prompt: str, hint: str) -> str:
    """`menu` has a label for each reply. Leaving raises KeyboardInterrupt or EOFError."""
    keys = KeyBindings()
    keys.add("up")(lambda event: _move(event, list(menu), -1))
    keys.add("down")(lambda event: _move(event, list(menu), 1))
    session: PromptSession[str] = PromptSession(key_bindings=keys, placeholder=[("italic", hint)])
    return session.prompt(lambda: [*_rows(menu, session.default_buffer.text), ("bold", prompt)])


def _move(event: KeyPressEvent, replies: list[str], step: int) -> None:
    """With nothing picked, down goes to the first reply and up to the last."""
    line = event.current_buffer
    at = replies.index(line.text) + step if line.text in replies else min(step, 0)
    line.text = replies[at % len(replies)]
    line.cursor_position = len(line.text)


def _rows(menu: dict[str, str], picked: str) -> StyleAndTextTuples:
    width = max(shutil.get_terminal_size().columns - len(_INDENT), 20)
    rows: StyleAndTextTuples = []
    for reply, label in menu.items():
        wrapped = f"\n{_INDENT}".join(textwrap.wrap(plain(label), width))
        rows.append(("reverse", f"> {wrapped}\n") if reply == picked else ("", f"  {wrapped}\n"))
    return rows
