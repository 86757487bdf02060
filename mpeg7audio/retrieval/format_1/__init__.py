"""Identification in entries of index format 1, which answer as they did until they are redone."""
