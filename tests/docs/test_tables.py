"""The manual's generated tables say what the code says."""

import pytest

from tools.docs import PAGES, TABLES, with_tables


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_no_table_is_stale(path):
    page = path.read_text(encoding="utf-8")
    assert page == with_tables(page), f"A table in docs/{path.name} is stale. Run `make docs`."


def test_each_table_is_on_one_page():
    manual = "".join(path.read_text(encoding="utf-8") for path in PAGES)
    assert [name for name in TABLES if manual.count(f"<!-- generated: {name} -->") != 1] == []
