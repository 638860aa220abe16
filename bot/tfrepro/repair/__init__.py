"""Makes a fragment runnable, and discloses each change as a note with its diff."""
