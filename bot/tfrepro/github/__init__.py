"""The bot: threads and commands come in from GitHub, and comments and labels go out."""
