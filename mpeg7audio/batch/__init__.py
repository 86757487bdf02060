"""Inputs, outputs and runs over many files. It knows nothing of audio or MPEG-7."""
