"""Masking, for comments."""

from tfrepro.output.secrets import masked as masked
