"""Classes over time."""
