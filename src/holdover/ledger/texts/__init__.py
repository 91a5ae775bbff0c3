"""What a person reads of a ledger, in one catalogue per language."""
