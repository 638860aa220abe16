"""Whether a hit is the reporter's bug, or our own doing. docs/evidence.md has the rules."""
