"""Draws docs/demo.svg from what `holdover demo` prints: .venv/bin/python docs/picture.py"""

import io
import os
import re
from pathlib import Path

from click.testing import CliRunner
from rich.console import Console
from rich.text import Text

from holdover.cli.demo import demo

WIDTH = 116

os.environ["COLUMNS"] = str(WIDTH)
console = Console(record=True, width=WIDTH, file=io.StringIO())
printed = CliRunner().invoke(demo, color=True, catch_exceptions=False).output
console.print(Text.from_ansi(printed.strip("\n")))
picture = console.export_svg(title="holdover demo", unique_id="demo")
# These rules name fonts on the web.
offline = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
Path(__file__).with_name("demo.svg").write_text(offline, "utf-8")
