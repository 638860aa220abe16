"""Derives what the API must have answered, from the report and the requests of a first run."""
