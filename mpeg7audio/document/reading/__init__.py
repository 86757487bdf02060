"""XML to descriptions."""
