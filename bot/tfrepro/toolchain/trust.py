"""Which certificate authorities HTTPS believes."""

from functools import cache

UNTRUSTED = "no secure connection could be made, perhaps for want of a CA in the system's store"


@cache
def trust_the_system_store() -> None:
    """requests knows only its own bundle, and a company's proxy signs with a CA of its own.

    pip and py-rattler, which run as child processes, read the system's store by themselves.
    """
    import truststore

    truststore.inject_into_ssl()
