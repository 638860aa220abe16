"""Whether a run shows the symptom, and what many runs say together."""
