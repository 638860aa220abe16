"""Questions that take many experiments: which release, which build, which lines."""
