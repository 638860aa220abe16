"""Whatever turns a thread into a draft. None of them is trusted with the verdict."""
