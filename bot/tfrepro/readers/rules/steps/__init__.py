"""Finds what the reporter did, and adds what went without saying."""
