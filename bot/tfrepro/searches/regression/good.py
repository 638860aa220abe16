"""What a maintainer names as free of the bug."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.fetch.checkout.checkout import Checkout
from tfrepro.model.versions import LATEST, Pins, is_version

_CLIS = {"terraform": "terraform", "tofu": "opentofu", "opentofu": "opentofu"}
_FORMS = "a version of the CLI, a tag, branch or commit of the module, or NS/NAME=VERSION"


def _is_ref(text: str, checkout: Checkout | None) -> bool:
    with suppress(BadInput):
        return bool(checkout and text and checkout.repository.chosen(text))
    return False


def good_versions(texts: Sequence[str], checkout: Checkout | None) -> tuple[Pins, str | None]:
    """With the module's ref. `checkout` is None unless the repro uses the module.

    A bare name is the module's if the checkout has it, so `terraform=V` is there for the CLI.
    """
    refs, clis, providers = [], [], {}
    for text in texts:
        name, has_name, version = text.partition("=")
        if has_name and name in _CLIS:
            clis.append({"tool": _CLIS[name], "version": version})
        elif has_name:
            providers[name if "/" in name else f"hashicorp/{name}"] = version
        elif _is_ref(text, checkout):
            refs.append(text)
        elif text == LATEST or is_version(text):
            clis.append({"version": text})
        else:
            raise BadInput(f"--good takes {_FORMS}, and {text[:80]!r} is none of these")
    if len(refs) > 1 or len(clis) > 1:
        raise BadInput("--good takes one version of the CLI, and one of the module")
    try:
        pins = Pins.model_validate({**next(iter(clis), {}), "providers": providers})
    except ValidationError as error:
        raise BadInput.invalid("--good", error) from error
    return pins, next(iter(refs), None)
