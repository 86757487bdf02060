"""Tags, cues and time codes, read from each source apart and then given their places."""
