"""Reads what Terraform prints, whether pasted into a report or seen in a run."""
