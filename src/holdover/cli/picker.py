"""One line of input with a menu above it: the arrow keys fill the line in, and anything can be typed instead."""

import shutil
import textwrap

from prompt_toolkit import PromptSession
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from holdover.text.display import plain


def pick(menu: dict[str, str], prompt: str, hint: str) -> str:
    """`menu` has a label for each reply. Raises KeyboardInterrupt or EOFError if the person leaves."""
    replies, keys = list(menu), KeyBindings()
    session: PromptSession[str] = PromptSession(key_bindings=keys, placeholder=[("italic", hint)])

    @keys.add("up")
    @keys.add("down")
    def move(event: KeyPressEvent) -> None:
        line, step = event.current_buffer, 1 if event.key_sequence[0].key == "down" else -1
        at = replies.index(line.text) + step if line.text in replies else min(step, 0)
        line.text = replies[at % len(replies)]
        line.cursor_position = len(line.text)

    def render() -> StyleAndTextTuples:
        width, rows = shutil.get_terminal_size().columns - 5, StyleAndTextTuples()
        for reply, label in menu.items():
            is_picked = reply == session.default_buffer.text
            wrapped = "\n     ".join(textwrap.wrap(plain(label), max(width, 20)))
            rows.append(
                ("reverse" if is_picked else "", f"{'>' if is_picked else ' '} {wrapped}\n")
            )
        return [*rows, ("bold", prompt)]

    return session.prompt(render)
