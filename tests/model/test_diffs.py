from tfrepro.model.diffs import MAX_LINES, diff_of


def test_each_changed_file_gets_a_diff():
    before = {"same.tf": "a\n", "main.tf": "a\nb\nc\nd\n"}
    after = {"same.tf": "a\n", "main.tf": "a\nb\nc\nD\n", "new.tf": "x\n"}
    assert diff_of(before, after).splitlines() == [
        *("--- a/main.tf", "+++ b/main.tf", "@@ -3,2 +3,2 @@", " c", "-d", "+D"),
        *("--- a/new.tf", "+++ b/new.tf", "@@ -0,0 +1 @@", "+x"),
    ]


def test_a_file_past_the_limit_is_only_named():
    long = "line\n" * (MAX_LINES + 1)
    assert diff_of({"f": long}, {"f": long}) == ""
    assert diff_of({"f": long}, {"f": f"{long}end\n"}).splitlines() == [
        "--- a/f",
        "+++ b/f",
        "@@ changed, and too long to compare: over 2,000 lines @@",
    ]
