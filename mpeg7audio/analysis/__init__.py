"""The one pass over a recording: stretches, frames, filter banks, and what an extractor is."""
