"""What lasts from one comment on an issue to the next: corrections, and requests that wait."""
