"""Which providers a report uses, whose they are, and which one it is filed against."""

import re

from tfrepro.hcl.requirements import provider_name
from tfrepro.readers.rules.report import Report
from tfrepro.toolchain.namespaces import home_of

MAX_PROVIDERS = 50

_USED = re.compile(
    r'(?m)^\s{0,8}(?:(?:resource|data|ephemeral) +"?([a-z0-9]{1,40})[_"]'
    r'|provider +"([a-z0-9-]{1,40})")'
)
_SOURCE = re.compile(
    r'\bsource\s{0,40}= {0,9}"((?:registry\.[\w.]{1,40}/)?[\w-]{1,60}/([\w-]{1,60}))"'
)
_WORD = r"[a-z0-9][a-z0-9_-]{0,59}"
# Version output, lock files and errors spell out `registry.terraform.io/acme/toy`, a link to the
# manual has `providers/` in it, and `init` says `Installing acme/toy v2.1.0`.
_ADDRESS = re.compile(
    rf"(?:registry\.(?:terraform\.io|opentofu\.org)/(?:providers/|(?!modules/))"
    rf"|\b(?:installing|installed|provider) )({_WORD})/({_WORD})"
)
_TRACKER = re.compile(rf"({_WORD})/terraform-provider-({_WORD})")
# These hold copies and former homes, and publish nothing under their own name.
_NO_NAMESPACES = ("terraform-providers", "opentofu")
# Only the issue templates of providers have such headings.
_PROVIDERS_TEMPLATE = re.compile(
    r"(?im)^[#* ]{0,8}(?:affected resource|(?:[\w ,&]{1,40} )?provider version(?:s|\(s\))?[*: ]*$)"
)
_UTILITIES = ("null", "random", "local", "time", "template")


def _trackers_provider(report: Report) -> dict[str, str]:
    named = _TRACKER.fullmatch(report.thread.repository.lower())
    if not named:
        return {}
    owner, local = named.groups()
    return {local: _usual(local) if owner in _NO_NAMESPACES else f"{owner}/{local}"}


def _usual(local: str) -> str:
    return home_of(local) or provider_name(local)


def _printed(report: Report) -> dict[str, str]:
    """What the reporter's own Terraform calls each provider. The first mention counts."""
    texts = (passage.text.lower() for passage in report.own)
    found = [pair for text in texts for pair in _ADDRESS.findall(text)]
    return {local: f"{namespace}/{local}" for namespace, local in reversed(found)}


def providers_in(report: Report, config: str, *, with_namespaces: bool) -> dict[str, str]:
    """Local names to full ones, with the provider that the report is most likely about first.

    Before 0.13 there were no namespaces, and we then call every provider HashiCorp's.
    """
    tracker = _trackers_provider(report)
    used = (name for pair in _USED.findall(config) for name in pair)
    names = dict.fromkeys(name for name in (*used, *tracker) if name and name != "terraform")
    known = tracker | _printed(report)
    found = {
        name: known.get(name) or _usual(name) if with_namespaces else provider_name(name)
        for name in names
    }
    found |= {local.lower(): provider_name(source) for source, local in _SOURCE.findall(config)}
    about = report.said("title", "versions").lower()[:2000]
    ranked = sorted(
        found, key=lambda name: (name not in tracker, name not in about, name in _UTILITIES)
    )
    return {name: found[name] for name in ranked[:MAX_PROVIDERS]}


def filed_against(report: Report, providers: dict[str, str]) -> str | None:
    """The provider on whose tracker the report is. A saved report shows that by its template."""
    has_template = _PROVIDERS_TEMPLATE.search(report.thread.opening.body)
    is_providers = _trackers_provider(report) or (has_template and not report.thread.repository)
    first = next(iter(providers.values()), "")
    return first if is_providers and re.fullmatch(f"{_WORD}/{_WORD}", first) else None
