"""Other producers' departures from the standard, and their correction."""
