import tomllib

from tests.support.packaging import PACKAGE, shipped_files


def test_setuptools_is_told_of_every_file_in_the_package():
    project = tomllib.loads((PACKAGE.parents[1] / "pyproject.toml").read_text())
    patterns = project["tool"]["setuptools"]["package-data"]["tfrepro"]
    data = {path.relative_to(PACKAGE) for pattern in patterns for path in PACKAGE.glob(pattern)}

    def is_module(path):
        folders = (PACKAGE / folder for folder in path.parents)
        return path.suffix == ".py" and all((f / "__init__.py").is_file() for f in folders)

    assert [path for path in shipped_files() if path not in data and not is_module(path)] == []
