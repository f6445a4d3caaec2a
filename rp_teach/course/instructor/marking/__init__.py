"""Marking one notebook. The master's checks run here, where a submission cannot reach."""
