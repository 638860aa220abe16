"""What a report points to, fetched as text before the sandbox starts."""
