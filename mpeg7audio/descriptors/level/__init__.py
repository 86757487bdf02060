"""Waveform, power and silence, which need no spectrum."""
