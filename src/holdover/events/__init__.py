"""One module per hook event: each asks the features and merges their outcomes."""

from collections.abc import Callable
from typing import Protocol

from holdover.core.event import Event
from holdover.core.outcome import Outcome


class Attempt(Protocol):
    """Runs each step within the boundary, and merges their outcomes."""

    def __call__(self, *steps: Callable[[Event], Outcome]) -> Outcome: ...
