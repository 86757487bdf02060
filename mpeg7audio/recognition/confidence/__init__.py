"""The chance that a label is right, when a sound may be of no class."""
