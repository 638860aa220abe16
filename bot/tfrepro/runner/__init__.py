"""This repro, these versions, N runs. It neither reads reports nor repairs them."""
