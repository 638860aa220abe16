"""`repro.toml` and the files beside it, to a repro and back. Nothing here touches a disk."""
