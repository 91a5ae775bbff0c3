"""SHIM: deleted once its importers use the new names."""

from hashlib import sha256

from holdover.questions.entry import Entry


def has_derived_key(entry: Entry) -> bool:  # SHIM
    return entry.key[-3:] == sha256(entry.key[:-3].encode()).hexdigest()[:3]
