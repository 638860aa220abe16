"""Finds the versions that show the symptom, those that do not, and those upgraded from."""
