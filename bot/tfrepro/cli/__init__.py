"""The tfrepro command."""
