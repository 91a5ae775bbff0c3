"""Each settings file as it was before our first install, so that `uninstall` can give it back."""

from dataclasses import dataclass

from holdover.core import store


@dataclass
class Original:
    text: str | None = None  # None if there was no file


ORIGINALS = store.Table("settings before", Original)
