"""Keeps the settings of whoever runs the tests away from them, except for the cache of programs."""

import os
import re
from contextlib import suppress

from tfrepro.errors import BadInput
from tfrepro.settings import load_settings

# tfrepro, the Actions runner, git, Terraform, models' clients and terminal libraries read these.
_PREFIXES = ("TFREPRO", "GITHUB", "GH", "RUNNER", "ACTIONS", "GIT", "TF", "OPENAI", "ANTHROPIC")
_NAMES = ("CI", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", r"\w+_API_KEY")
_SETTING = re.compile(rf"({'|'.join(_PREFIXES)})_\w+|{'|'.join(_NAMES)}", re.IGNORECASE)
# The limit stays with the cache, or the tests would evict what the caller has made room for.
_OF_THE_CACHE = ("TFREPRO_CACHE_DIR", "TFREPRO_CACHE_LIMIT_GB")


def forget_callers_settings():
    """Drops the variables. The tests avoid a settings file by working in an empty folder."""
    for name in list(os.environ):
        if _SETTING.fullmatch(name) and name.upper() not in _OF_THE_CACHE:
            del os.environ[name]
    with suppress(BadInput):
        settings = load_settings()
        for name in _OF_THE_CACHE:
            field = name.removeprefix("TFREPRO_").lower()
            if field in settings.model_fields_set:
                os.environ[name] = str(getattr(settings, field))
