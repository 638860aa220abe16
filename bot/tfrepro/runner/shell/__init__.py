"""The shell functions that the generated scripts call."""

from importlib.resources import files


def functions(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
