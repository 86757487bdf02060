"""What `annotate` adds: a catalogue's fields and timed text, and how both are known later."""
