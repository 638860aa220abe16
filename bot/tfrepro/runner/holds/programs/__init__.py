"""Runs in the sandbox, where nothing of tfrepro is at hand but other `programs` folders."""
