"""Periodicity: the fundamental, harmonicity and autocorrelation."""
