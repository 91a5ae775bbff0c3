"""The one error that Holdover raises on purpose."""


class HoldoverError(Exception):
    """Something that the reader can put right: the cause, and the way on."""

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(f"{cause}\nhint: {hint}" if hint else cause)
        self.cause = cause
        self.hint = hint
