"""The timbre of a single note."""
