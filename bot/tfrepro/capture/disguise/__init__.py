"""Replaces all that is not known to be public in a repro, and keeps its symptom."""
