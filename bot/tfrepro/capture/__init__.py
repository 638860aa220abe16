"""From a private project to a small repro with no private word in it."""
