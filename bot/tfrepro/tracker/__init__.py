"""The client of the issue tracker, and issues read as threads. It knows nothing of the bot."""
