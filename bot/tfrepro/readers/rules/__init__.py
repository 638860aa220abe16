"""Turns a thread into a repro. It is pure: no network, disk or container."""
