"""Makes a repro smaller, and keeps its symptom."""
