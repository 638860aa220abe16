"""A shell in the sandbox. It has a terminal of its own there, and only bytes pass."""
