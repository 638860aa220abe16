"""Leads a report to the repository's own module, and serves that to each run."""
