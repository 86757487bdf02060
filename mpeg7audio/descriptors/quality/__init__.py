"""The technical state of a transfer, and its faults."""
