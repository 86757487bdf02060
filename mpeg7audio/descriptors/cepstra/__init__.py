"""Cepstral coefficients, which are extensions to the standard."""
