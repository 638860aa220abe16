"""When releases came out and which plugin protocols they speak, where a source does not say."""

from dataclasses import replace
from datetime import date, timedelta

from tfrepro.model.result import Program
from tfrepro.model.versions import Versions, is_prerelease, is_version, numbers, order
from tfrepro.toolchain.source import Release

# The day of each series' first stable release.
_SERIES = {
    "terraform": {
        (0, 10): date(2017, 8, 2),
        (0, 11): date(2017, 11, 16),
        (0, 12): date(2019, 5, 22),
        (0, 13): date(2020, 8, 10),
        (0, 14): date(2020, 12, 2),
        (0, 15): date(2021, 4, 14),
        (1, 0): date(2021, 6, 8),
        (1, 1): date(2021, 12, 8),
        (1, 2): date(2022, 5, 18),
        (1, 3): date(2022, 9, 21),
        (1, 4): date(2023, 3, 8),
        (1, 5): date(2023, 6, 12),
        (1, 6): date(2023, 10, 4),
        (1, 7): date(2024, 1, 17),
        (1, 8): date(2024, 4, 10),
        (1, 9): date(2024, 6, 26),
        (1, 10): date(2024, 11, 27),
        (1, 11): date(2025, 2, 27),
        (1, 12): date(2025, 5, 14),
        (1, 13): date(2025, 8, 20),
        (1, 14): date(2025, 11, 19),
        (1, 15): date(2026, 4, 29),
        (1, 16): date(2026, 8, 26),
    },
    "opentofu": {
        (1, 6): date(2024, 1, 10),
        (1, 7): date(2024, 4, 30),
        (1, 8): date(2024, 7, 29),
        (1, 9): date(2025, 1, 9),
        (1, 10): date(2025, 6, 24),
        (1, 11): date(2025, 12, 9),
        (1, 12): date(2026, 5, 14),
    },
}
_DAYS_A_SERIES = 120
_DAYS_A_PATCH = 14
# Terraform 0.11 took a year and a half to reach 0.11.14.
_DAYS_A_PATCH_OF_0_11 = 39

# Each provider's first release that speaks protocol 5, and its first that no longer speaks 4.
_PROTOCOL_CHANGES = {
    "hashicorp/archive": ("1.2.0", "2.0.0"),
    "hashicorp/aws": ("2.7.0", "3.0.0"),
    "hashicorp/azurerm": ("1.27.0", "2.0.0"),
    "hashicorp/external": ("1.1.0", "2.0.0"),
    "hashicorp/google": ("2.5.0", "3.0.0"),
    "hashicorp/helm": ("0.10.0", "2.0.0"),
    "hashicorp/http": ("1.1.0", "2.0.0"),
    "hashicorp/kubernetes": ("1.7.0", "2.0.0"),
    "hashicorp/local": ("1.2.0", "2.0.0"),
    "hashicorp/null": ("2.1.0", "3.0.0"),
    "hashicorp/random": ("2.1.0", "3.0.0"),
    "hashicorp/template": ("2.1.0", "3.0.0"),
    "hashicorp/tls": ("2.0.0", "3.0.0"),
}
# Other providers are placed by Terraform 0.12, and by the plugin SDK that dropped protocol 4.
_PROTOCOL_5_CAME = date(2019, 5, 22)
_PROTOCOL_4_WENT = date(2020, 7, 30)


def cli_date(tool: str, version: str) -> date | None:
    """About when a CLI release came out. None for any other program."""
    if tool not in _SERIES or not is_version(version):
        return None
    major, minor, patch = order(version)[0]
    known = _SERIES[tool]
    series = max((series for series in known if series <= (major, minor)), default=min(known))
    # Series that are newer than the table are taken to keep the usual pace.
    steps = minor - series[1] if major == series[0] else (major - series[0]) * (minor + 1)
    beyond = min(max(steps, 0), 100)
    pace = _DAYS_A_PATCH_OF_0_11 if series == (0, 11) else _DAYS_A_PATCH
    return known[series] + timedelta(days=beyond * _DAYS_A_SERIES + min(patch, 100) * pace)


def cli_protocols(cli: Program) -> frozenset[int]:
    """A local build whose version is not known is taken to be a new one."""
    if not is_version(cli.version) or numbers(cli.version) >= (1, 0, 3):
        return frozenset({5, 6})
    return frozenset({5 if numbers(cli.version) >= (0, 12) else 4})


def predates_namespaces(cli: Program) -> bool:
    return is_version(cli.version) and numbers(cli.version) < (0, 13)


def knows_no_sources(versions: Versions, filed: date | None) -> bool:
    """Whether a report's CLI is older than 0.13, by its number or else by the report's date."""
    if versions.version and is_version(versions.version):
        return numbers(versions.version) < (0, 13)
    return filed is not None and filed < _SERIES["terraform"][0, 13]


def has_alike_minors(tool: str, version: str) -> bool:
    """Whether a CLI can have been released, and reads what its neighbours read.

    Terraform 0.11 and 0.12 each have a language, and a way to name providers, of their own.
    """
    major, minor, _ = order(version)[0]
    began = cli_date(tool, f"{major}.{minor}.0") or date.max
    is_known = (major, minor) in _SERIES[tool]
    is_newer = (major, minor) > max(_SERIES[tool]) and major == max(_SERIES[tool])[0]
    is_due = began <= date.today() + timedelta(days=_DAYS_A_SERIES)
    return (major, minor) >= (0, 13) and (is_known or (is_newer and is_due))


def _estimates(name: str, versions: list[str], today: date) -> dict[str, date]:
    """Whatever is listed is out, so series newer than the table are fitted before today."""
    dates = {version: day for version in versions if (day := cli_date(name, version))}
    if not dates:
        return {}
    last = max(_SERIES[name].values())
    newest = max((day for v, day in dates.items() if not is_prerelease(v)), default=last)
    scale = (today - last) / (newest - last) if last < today < newest else 1
    return {v: min(day, last + (day - last) * scale) for v, day in dates.items()}


def placed(name: str, releases: list[Release], today: date | None = None) -> list[Release]:
    """The releases, oldest first, each with the best date and protocols that can be told."""
    result = []
    estimates = _estimates(name, [release.version for release in releases], today or date.today())
    # A build may come years after its release, but a release is older than all that follow it.
    bound: date | None = None
    for release in sorted(releases, key=lambda release: order(release.version), reverse=True):
        estimate = estimates.get(release.version)
        bound = min(filter(None, (bound, release.date, estimate)), default=None)
        protocols = release.protocols or _protocols(name, release.version, bound)
        result.append(replace(release, date=bound, protocols=protocols))
    return result[::-1]


def _protocols(name: str, version: str, day: date | None) -> tuple[int, ...]:
    if name in _PROTOCOL_CHANGES:
        gained, lost = (order(version) >= order(first) for first in _PROTOCOL_CHANGES[name])
    elif day:
        gained, lost = day >= _PROTOCOL_5_CAME, day >= _PROTOCOL_4_WENT
    else:
        return ()
    return (5,) if lost else (4, 5) if gained else (4,)
