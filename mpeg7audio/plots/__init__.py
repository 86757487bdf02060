"""Descriptions and evaluations as summaries, figures and pages."""
