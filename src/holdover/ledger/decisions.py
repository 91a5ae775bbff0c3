"""What the user has decided for a ledger's entries."""

from collections.abc import Iterator

from holdover.ledger import question_links
from holdover.ledger.items import OpenEntry
from holdover.ledger.parsing import Ledger
from holdover.ledger.question_links import Decision, Link


def decisions(ledger: Ledger) -> list[Decision]:
    """The ledger must be linked to its questions."""
    found = [decision for entry in ledger.open for decision in _decisions_for(entry)]
    return list(dict.fromkeys(found))


def _decisions_for(entry: OpenEntry) -> Iterator[Decision]:
    """What the ledger has written down comes first, so that every machine reports the same."""
    if verdicts := question_links.verdicts_in(entry["resolved"]):
        links = entry.links if len(entry.links) == len(verdicts) else [Link("")] * len(verdicts)
        for link, (kind, answer) in zip(links, verdicts, strict=True):
            yield Decision(link.words or entry.text, answer, kind)
    elif entry["resolved"] and entry.is_the_users:
        yield Decision(entry.text, entry["resolved"], "relayed")
    else:
        yield from (each.decision for each in entry.found.values() if each and each.decision)
