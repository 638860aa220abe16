"""Queries and edits on HCL text."""
