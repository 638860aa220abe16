"""The label of each verdict."""

from tfrepro.model.result import Verdict
from tfrepro.settings import Settings


class Labels:
    def __init__(self, settings: Settings) -> None:
        self._named = {Verdict(name): label for name, label in settings.labels.items()}

    def __getitem__(self, verdict: Verdict) -> str:
        return self._named.get(verdict, f"repro:{verdict}")

    def known(self, *verdicts: Verdict) -> list[str]:
        """With the usual names too, which issues keep from before the settings named others."""
        names = [name for v in verdicts or Verdict for name in (self[v], f"repro:{v}")]
        return list({name.casefold(): name for name in names}.values())
