"""Keeps secrets from the model, and yet lets it hand the reporter's code back whole."""

import json
import re

from tfrepro.output.secrets import MASK, masked

_NUMBERED = re.compile(rf"{re.escape(MASK)}\d+{re.escape(MASK)}")
# A shorter value, or a plain word, is hidden only where it stands as a secret.
_UNMISTAKABLE = 8


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


class Masks:
    """Each secret has a numbered mask, such as `***1***`."""

    def __init__(self) -> None:
        self._masks: dict[str, str] = {}

    def _mask(self, secret: str) -> str:
        if _NUMBERED.fullmatch(secret):
            return secret
        return self._masks.setdefault(self.restore(secret), f"{MASK}{len(self._masks) + 1}{MASK}")

    def hide(self, text: str) -> str:
        text = masked(text, self._mask)
        # A run may print one with nothing round it that gives it away.
        for secret in sorted(self._masks, key=len, reverse=True):
            mask = self._masks[secret]
            if len(secret) >= _UNMISTAKABLE and not secret.isalpha():
                text = text.replace(secret, mask)
            # As it stands when its line is inside a string of TOML or JSON.
            text = text.replace(_escaped(f'"{secret}"'), _escaped(f'"{mask}"'))
        return text

    def restore(self, text: str) -> str:
        secrets = {mask: secret for secret, mask in self._masks.items()}
        return _NUMBERED.sub(lambda mask: secrets.get(mask[0], mask[0]), text)
