"""Finds the files of a report, and how they go together."""
