"""Triage's dealings with GitHub: listing a repository, posting, and the Actions matrix."""
