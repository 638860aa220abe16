"""Tells a provider's version from that of the product which it manages and is named after."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tfrepro.hcl.requirements import requirements
from tfrepro.model.versions import LATEST, numbers
from tfrepro.readers.rules.versions.mentions import OTHER, SOME_PROVIDER, UNKNOWN, Mention

# "Grafana 10.2" is the server, whereas "AWS 5.31" can only be the provider.
_SERVERS = ("gitlab", "grafana", "keycloak", "rancher2", "openstack", "vsphere", "nomad")
_SAYS_PROVIDER = re.compile(r"(?i)provider|plugin|\w/\w")


def _says_provider(mention: Mention) -> bool:
    is_field = mention.passage.section == "versions" and not re.search(r"\w\w", mention.before)
    label = mention.passage.caption.rpartition("\n")[2] if is_field else mention.before[-60:]
    return mention.pasted or bool(_SAYS_PROVIDER.search(f"{label} {mention.after[:20]}"))


def _major(version: str) -> int | None:
    return None if version == LATEST else numbers(version)[0]


def without_products(
    found: list[Mention], providers: Mapping[str, str], config: str
) -> list[Mention]:
    """The mentions, with `OTHER` as the subject of each that is of the main provider's product."""
    main = next(iter(providers.values()), "")
    own = [m for m in found if m.subject in (main, SOME_PROVIDER) and _says_provider(m)]
    has_field = any(m.subject == SOME_PROVIDER and m.passage.section == "versions" for m in own)
    is_server = main.partition("/")[2] in _SERVERS
    majors = {_major(mention.version) for mention in own} - {None}
    constraint = requirements([("main.tf", config)]).get(main, "") if is_server else ""
    majors |= {int(major) for major in re.findall(r"^[~>= ]*(\d{1,4})", constraint)}

    def is_products(mention: Mention) -> bool:
        if _says_provider(mention):
            return False
        is_far = bool(majors) and _major(mention.version) not in majors
        if mention.subject == UNKNOWN:
            # A number of 1 or less may be the CLI's.
            is_field = mention.passage.section == "versions"
            return is_field and is_far and (_major(mention.version) or 0) > 1
        return mention.subject == main and (has_field or (is_server and (is_far or not majors)))

    return [replace(one, subject=OTHER) if is_products(one) else one for one in found]
