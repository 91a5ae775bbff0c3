"""The registry file, an entry's life, and the block."""
