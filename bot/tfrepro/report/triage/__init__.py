"""A triage as progress, a table, JSON and a page."""
