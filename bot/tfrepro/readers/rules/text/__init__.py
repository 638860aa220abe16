"""Splits posts into passages: prose, HCL, commands and output, each under its heading."""
