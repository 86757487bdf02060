"""Descriptions as arrays and tables, one module for each export format."""
