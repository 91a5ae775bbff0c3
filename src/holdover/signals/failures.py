"""Why a message did not get through. The words are always our own: a server's may hold a secret."""

PATIENCE = 4.0  # seconds that a service has to reply


class SignalError(Exception):
    """The service could not be reached, or refused."""


class RefusedError(SignalError):
    """The server's access control does not allow the request."""


class NoReplyError(SignalError):
    """The service did not reply in time, so the message may have arrived or not."""

    def __init__(self) -> None:
        super().__init__(f"no answer within {PATIENCE:.0f} s")
