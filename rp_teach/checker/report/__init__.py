"""Verdicts, and their views as text and as a page."""
