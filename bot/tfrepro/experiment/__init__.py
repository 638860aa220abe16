"""Runs a repro many times, and the strategies built on that."""
