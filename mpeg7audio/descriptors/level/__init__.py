"""Waveform, power, loudness and silence, which need no spectrum."""
