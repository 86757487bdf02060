"""Accuracy of search on real music and speech."""
