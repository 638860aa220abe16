from tests.support.evidence import fenced, judged, report

CONFIG = """terraform {
  required_version = "%s"
}
output "name" {
  value = %s
}"""
# Terraform 0.13 fails on the function, and never gets to the index.
NEWER = '[1][startswith("a", "b") ? 3 : 4]'


def tried(lab, constraint, value):
    text = report(
        CONFIG % (constraint, value),
        fenced("Error: Invalid index"),
        steps=("plan",),
        version="0.13.7",
    )
    result = judged(lab, text)
    return result.hits, result.version


def test_the_release_that_the_configuration_asks_for_is_tried_if_the_stated_one_fails(lab):
    assert tried(lab, "~> 1.9.8", NEWER) == (1, "1.9.8")


def test_a_stated_release_that_is_allowed_is_not_left(lab):
    assert tried(lab, ">= 0.13", '"a" + 1') == (0, "0.13.7")


def test_the_nearest_release_that_knows_the_language_is_tried(lab):
    hits, version = tried(lab, ">= 0.13", NEWER)
    assert (hits, version[:4]) == (1, "1.3.")


def test_the_last_release_before_a_development_build_is_tried(lab):
    config = 'output "name" {\n  value = list("a")[3]\n}'
    result = judged(
        lab, report(config, fenced("Error: Invalid index"), steps=("plan",), version="0.14.0-dev")
    )
    assert (result.hits, result.version[:4]) == (1, "0.13")


def test_an_older_release_is_not_asked_to_refuse_what_came_later(lab):
    config, actual = "import {\n}", fenced("Error: Unsupported block type")
    assert not judged(lab, report(config, actual, steps=("plan",), version="1.5.0-dev")).hits


def test_a_miss_is_told_of_the_provider_that_knows_the_configuration(lab):
    config = 'ephemeral "random_password" "a" {\n  length = 12\n}'
    result = judged(lab, report(config, fenced("panic: oh"), steps=("plan",), version="1.10.0"))
    assert (result.verdict, result.misses) == ("inconclusive", 1)
    assert "crash-became-error" not in {reason.code for reason in result.reasons}
