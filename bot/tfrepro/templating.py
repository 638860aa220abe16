"""The one Jinja2 environment, for wording and for generated files."""

import shlex
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def environment() -> Environment:
    # Nothing here is HTML. Each template escapes for its own target, with filters.
    templates = Environment(
        loader=PackageLoader("tfrepro"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["shell"] = shlex.quote
    return templates


def render(template: str, /, **values: object) -> str:
    return environment().get_template(template).render(values)
