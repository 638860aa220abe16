"""Turns a Terraform or OpenTofu bug report into a measured verdict."""
