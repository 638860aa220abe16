"""From versions to verified programs in a cache."""
