"""A language model as a reader. Only `chat` needs the extra `model`."""
