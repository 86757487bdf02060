"""HTML pages that work offline: one for a recording, and one for a collection.

Python decides what a page shows and writes it as JSON. The files in `scripts/` draw it and play
the sound. They are joined into one script, in the order that each page lists them.
"""
