"""Descriptions to XML."""
