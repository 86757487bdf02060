"""Whether a description belongs to a recording: where that is, its facts and its numbers."""
