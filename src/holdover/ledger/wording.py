# SHIM
from holdover.ledger.standing import ClaimState


class Wording:
    def __init__(self, language: str) -> None:
        self._language = language

    def caveats(self, state: ClaimState) -> list[str]:
        return state.caveats(self._language)
