import pytest

from tests.support.made_results import REPRO, made_result
from tests.support.site import Page, Site
from tfrepro.fetch.hosts import Hosts
from tfrepro.model.findings import Bisection, Edge, Probe
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.report import findings
from tfrepro.report.comment import comment
from tfrepro.report.record import Record, section_of
from tfrepro.searches.changelog import lines_about, with_changelog

CHANGELOG = """## 2.2.0 (Unreleased)

* resource/shop_cart: Add a wheel

## [v2.1.0](https://shop.example/2.1.0)

BUG FIXES:

* resource/shop_cart_item: Keep the price
* Limit the length of a name
* `length`: Count a null as empty
* resource/shop_till: Fix a panic
* resource/shop_cart: Report no cycle where
  there is none ([#12](https://shop.example/12)), thanks to @somebody

## 2.0.0

* resource/shop_cart: Begin
"""
CART = REPRO.replace(files={"main.tf": 'resource "shop_cart" "a" {\n  size = length([])\n}\n'})
RESULT = made_result(3, 3, repro=CART)
FOUND = Bisection(
    axis="acme/shop",
    first_fixed="2.1.0",
    older=Edge(bad="2.0.0", settled=True),
    newer=Edge(bad="2.0.0", good="2.1.0", settled=True),
    probes={
        "2.0.0": Probe(tool="terraform", version="1.9.8", state="shows", runs=3, hits=3),
        "2.1.0": Probe(tool="terraform", version="1.9.8", state="clean", runs=9, misses=9),
    },
    baseline=RESULT,
)
BEST = "resource/shop_cart: Report no cycle where there is none (#12), thanks to @somebody"


def texts(result, changelog=CHANGELOG):
    return [line.text for line in lines_about(changelog, "2.0.0", "2.1.0", result)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_lines_of_the_releases_between_that_name_the_resource_function_or_error(line_end):
    changelog = CHANGELOG.replace("\n", line_end)
    assert texts(RESULT, changelog) == [BEST, "`length`: Count a null as empty"]


def test_any_panic_is_quoted_only_where_no_line_names_more():
    crash = CART.replace(symptom=CrashSymptom())
    assert "resource/shop_till: Fix a panic" not in texts(RESULT.replace(repro=crash))
    bare = RESULT.replace(repro=crash.replace(files={}))
    assert texts(bare) == ["resource/shop_till: Fix a panic"]


@pytest.mark.parametrize("ref", ["v2.1.0", "HEAD"])
def test_they_stand_beside_the_link_and_stay_text(ref):
    with Site() as site:
        site.pages[f"/acme/terraform-provider-shop/{ref}/CHANGELOG.md"] = CHANGELOG.encode()
        found = with_changelog(FOUND, Hosts(raw=site.url))
    assert f"v2.0.0...v2.1.0\nThe changelog of 2.1.0 says: {BEST}\n" in findings.as_text(found)
    markdown = comment(Record(result=RESULT, sections=[section_of("bisect", found)]))
    assert "Report no cycle" in markdown
    assert "@somebody" not in markdown and "#12" not in markdown


def test_a_changelog_that_cannot_be_fetched_changes_nothing():
    with Site() as site:
        site.pages["/acme/terraform-provider-shop/v2.1.0/CHANGELOG.md"] = Page(status=429)
        assert with_changelog(FOUND, Hosts(raw=site.url)) == FOUND
