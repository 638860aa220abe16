"""Sorts a backlog of reports by what is to be done about each."""
