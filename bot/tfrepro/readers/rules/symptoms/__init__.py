"""Turns what the reporter saw into a check that a healthy run would not pass."""
