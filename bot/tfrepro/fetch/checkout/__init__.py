"""The repository's own module, read from the objects of a git checkout."""
