"""Holds: a thread waits for a moment as it enters a function that takes a lock.

The window of a race mostly lies between two uses of a lock, and is open for microseconds. A hold
at the second use keeps it open for milliseconds. Any scheduler may stop a thread there, so a hold
brings about no order of events that could not occur without it.
"""
