"""Remote modules become files of the repro, because the sandbox has no network."""

import re

from tfrepro.fetch.hosts import Hosts, NotFetchedNow
from tfrepro.model.repro import Repro
from tfrepro.progress import doing
from tfrepro.settings import Settings

# Every remote source has a colon or two slashes. Most repros end here, with nothing parsed.
_MAYBE_REMOTE = re.compile(r'source"?\s*[=:]\s*"(?!\.\.?/)(?:[^"/:\n]*:|[^"/\n]*/[^"/\n]*/)')


def vendor_modules(repro: Repro, settings: Settings, hosts: Hosts | None = None) -> Repro:
    """A module that cannot be had is named in `unavailable`. Passing trouble is a failure."""
    texts = [text for _, text in repro.every_file()]
    texts += [text for variant in repro.variants for text in variant.values()]
    if not any("module" in text and _MAYBE_REMOTE.search(text) for text in texts):
        return repro
    from tfrepro.fetch.vendor import Vendor

    with doing("fetching the modules that the report calls"):
        return Vendor(repro, settings, hosts or Hosts()).vendored()


def vendor_if_possible(repro: Repro, settings: Settings) -> Repro:
    """A module that cannot be fetched now is left for whatever runs the repro later."""
    try:
        vendored = vendor_modules(repro, settings)
    except NotFetchedNow:
        return repro
    return vendored if vendored.unavailable == repro.unavailable else repro
