from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "bot/tfrepro"


def shipped_files():
    """Every file that an installed copy has to have, by its path in the package."""
    paths = (path.relative_to(PACKAGE) for path in PACKAGE.rglob("*") if path.is_file())
    return sorted(path for path in paths if "__pycache__" not in path.parts)
