"""The ledger file, its rules, and the report."""
