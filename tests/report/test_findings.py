from tests.support.made_results import made_result
from tfrepro.model.findings import Bisection, Edge, Probe
from tfrepro.report import findings


def probe(state, hits=0, misses=0, quote=""):
    counts = {"runs": hits + misses, "hits": hits, "misses": misses}
    return Probe(tool="terraform", version="1.9.8", state=state, quote=quote, **counts)


FOUND = Bisection(
    axis="acme/widget",
    first_bad="2.0.0",
    confidence=0.98,
    older=Edge(
        bad="2.0.0", good="1.0.0", settled=True, untestable=["1.1.0"], unavailable=["1.2.x"]
    ),
    newer=Edge(bad="2.0.0", good="2.4.0", settled=False, untried=["2.3.0"]),
    probes={
        "1.0.0": probe("other-error", misses=30, quote="Error: \x1b[2JOld\n::error::x"),
        "1.1.0": probe("untestable", quote="init: Error: No"),
        "2.0.0": probe("shows", hits=10, misses=10),
        "2.4.0": probe("clean", misses=3),
    },
    out_of_time=True,
    baseline=made_result(10, 20),
)


def test_a_partial_bisection_says_what_is_known_and_what_is_not():
    assert findings.headline(FOUND) == "It first shows in acme/widget 2.0.0."
    assert findings.main_points(FOUND) == [
        "It may be older than 2.0.0: 1.0.0 ends in another error, which may hide it, or only mean"
        " that the release is too old for this configuration.",
        "It may have come in a release between 1.0.0 and 2.0.0 that was not tested.",
        "The time budget ran out. To get further, run `tfrepro bisect SOURCE --budget 300`.",
    ]
    assert findings.fine_print(FOUND)[1:] == [
        "Before that, 1.0.0 reaches the same step and ends in another way (30 runs).",
        "Between 1.0.0 and 2.0.0, tfrepro could not get these releases: 1.2.x.",
        "Between 1.0.0 and 2.0.0, tfrepro could not test these releases, and skipped them: 1.1.0.",
        "The search for the newer end is unfinished. So far 2.4.0 reaches the same step and does"
        " not show it (3 runs), but it takes more runs to be sure.",
        "Between 2.0.0 and 2.4.0, tfrepro did not try these releases: 2.3.0.",
        "The chance that a lucky streak of runs has misled the search is at most 2.0%.",
    ]


def test_the_error_that_takes_the_place_of_a_crash_is_quoted_first():
    fixed = probe("other-error", misses=9, quote="Error: No lid\n\nAdd one.")
    found = FOUND.replace(
        first_fixed="2.4.0",
        newer=FOUND.newer.replace(settled=True),
        probes=FOUND.probes | {"2.4.0": fixed.replace(crash_gone=True)},
    )
    assert findings.main_points(found)[0] == (
        "In 2.4.0, an ordinary error takes the place of the crash: “No lid: Add one”. "
        "Whether that is intended is for a maintainer to say."
    )


def test_only_a_settled_end_is_linked():
    address = "https://github.com/acme/terraform-provider-widget/compare/v1.0.0...v2.0.0"
    assert findings.links(FOUND) == [("What broke it", address)]


def test_a_quoted_error_cannot_steer_the_terminal():
    text = findings.as_text(FOUND)
    assert "\x1b" not in text
    assert "     │ ::error::x" in text.splitlines()
