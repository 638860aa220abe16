import ipaddress
import json
import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.capture.disguise.planting import leaks, planted
from tests.support.building import repro_of
from tfrepro.capture.disguise.public import Public
from tfrepro.capture.disguise.search import Original, Seen, disguised
from tfrepro.hcl.syntax import parse
from tfrepro.model.replies import Reply
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom
from tfrepro.searches.shrinking.passes import OutOfTime

WORDS = ("falcon", "quokka", "marzipan")
REPRO = planted(*WORDS)
words = st.from_regex(r"[g-z][a-z]{3}q[a-z0-9]{2,7}", fullmatch=True)


def always(repro):
    return Seen(True)


def needing(*texts):
    return lambda repro: Seen(all(text in repro.model_dump_json() for text in texts))


def masked(text, seed=0):
    repro = repro_of({"main.txt": text}, "plan")
    return disguised(repro, Public(), always, random=Random(seed)).repro.files["main.txt"]


@settings(max_examples=25)
@given(st.lists(words, min_size=3, max_size=3, unique=True), st.integers())
def test_no_planted_word_is_left_in_any_form(private, seed):
    repro = planted(*private)
    assert leaks(repro, *private) == private
    found = disguised(repro, Public(), always, random=Random(seed))
    assert leaks(found.repro, *private, "731942865013", "10.77.") == []
    assert (found.originals, found.confirmed, found.finished) == ((), True, True)
    assert len(found.repro.files) == len(repro.files)
    for path, text in found.repro.files.items():
        assert json.loads(text) if path.endswith(".tfstate") else not parse(text).node.has_error


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("arn:aws:iam::731942865013:role/Falcon", r"arn:aws:iam::\d{12}:role/[A-Z][a-z]{5}"),
        ("vpc-0a1b2c3d in eu-west-1b", r"vpc-[0-9a-f]{8} in eu-west-1b"),
        ("6f1e2d3c-aaaa-4bbb-8ccc-0123456789ab", r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        ("2024-02-29T10:11:12Z", r"20[12]\d-\d\d-\d\dT10:11:12Z"),
        (r"^falcon-[a-z0-9_]{2,30}\\d+%-5s", r"\^[a-z]{6}-\[a-z0-9_\]\{2,30\}\\\\d\+%-5s"),
        (r"Z\u00fcrich 東京 \ud83d\ude00", r"[A-Z][a-z]{5} [a-z]{2} [a-z]{2}"),
        ("port = 443, 54321, 7", r"port = 443, [1-6]\d{4}, 7"),
        ("06 12 34 56 78", r"\d\d( \d\d){4}"),
        ("https://falcon.example.com/%66%61%2F", r"https://[a-z]{6}\.example\.com/(%78)+(%2F)?"),
        ("app.falcon.io/falcon/vault", r"[a-z]{3}\.([a-z]{6})\.io/\1/(?!vault)[a-z]{5}"),
    ],
)
def test_a_stand_in_has_the_shape_of_its_original(text, shape):
    assert re.fullmatch(shape, masked(text))
    assert masked(text) != text


def test_two_disguises_share_no_stand_in():
    first, second = (disguised(REPRO, Public(), always).repro.files.keys() for _ in range(2))
    assert first & second == {"main.tf"}


@pytest.mark.parametrize(
    "old",
    [
        "10.77.0.0/16 10.77.3.0/24 10.77.3.9",
        "52.94.8.0/22 52.94.9.0/24 52.94.9.1",
        "2a05:d018:7:700::/56 2a05:d018:7:701::/64 2a05:d018:7:701::5",
    ],
)
def test_networks_stay_valid_and_inside_each_other(old):
    *new, everything = masked(f"{old} 0.0.0.0/0").split()
    outer, inner, host = map(ipaddress.ip_network, new)
    assert host.subnet_of(inner)
    assert inner.subnet_of(outer)
    assert outer.is_private == old.startswith("10.")
    assert (set(new) & set(old.split()), everything) == (set(), "0.0.0.0/0")


def test_only_the_originals_that_the_bug_needs_stay_and_are_reported():
    found = disguised(REPRO, Public(), needing("MARZIPAN", "731942865013"))
    assert [original.text for original in found.originals] == ["731942865013", "marzipan"]
    assert "marzipan.tfvars" not in found.originals[0].places
    assert leaks(found.repro, *WORDS) == ["marzipan"]
    assert leaks(found.bare, *WORDS) == []
    agreed = disguised(REPRO, Public(), needing("MARZIPAN"), allowed=["Falcon-Marzipan"])
    assert (agreed.originals, leaks(agreed.repro, *WORDS)) == ((), ["marzipan"])


def test_a_binary_file_that_is_needed_is_reported():
    found = disguised(REPRO, Public(), needing(f'.zip":"{REPRO.binaries["falcon.zip"]}'))
    assert found.originals == (Original("contents of falcon.zip", ("falcon.zip",)),)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, OutOfTime])
@pytest.mark.parametrize("runs", [0, 1, 3, 4, 5, 7])
def test_stopped_at_any_run_it_reports_every_original_that_is_left(stop, runs):
    answers = iter(range(runs))

    def run(repro):
        if next(answers, None) is None:
            raise stop
        return needing("quokka")(repro)

    found = disguised(REPRO, Public(), run)
    assert (found.finished, found.confirmed) == (False, runs > 3)
    assert set(leaks(found.repro, *WORDS)) <= {original.text for original in found.originals}
    assert leaks(found.bare, *WORDS) == []


def test_a_symptom_that_never_shows_leaves_no_original():
    found = disguised(REPRO, Public(), lambda _: Seen(False))
    assert (found.confirmed, found.originals, leaks(found.repro, *WORDS)) == (False, (), [])


def test_a_word_in_the_providers_program_stays_only_as_a_value_that_the_bug_needs(tmp_path):
    (program := tmp_path / "provider").write_bytes(b"xxFAST_LANEyy falcon quokkas marzipan")
    public = Public(names=frozenset({"toy_box", "speed", "owner", "pet"}), programs=(program,))
    config = """resource "toy_box" "marzipan" {
  speed = "FAST_LANE"
  owner = "falcon"
  pet   = "quokka"
}"""
    found = disguised(repro_of(config, "plan"), public, needing("FAST_LANE", "quokka", "marzipan"))
    assert found.fixed_values == ("FAST_LANE",)
    assert [original.text for original in found.originals] == ["marzipan", "quokka"]
    assert leaks(found.repro, "falcon") == []


def test_a_reply_keeps_the_names_of_its_api(tmp_path):
    (program := tmp_path / "provider").write_bytes(b"GetBoxResultboxOwner GetBox falcon")
    body = '<GetBoxResult>{"boxOwner": "quokka", "falcon": 1}</GetBoxResult>'
    reply = Reply(on="POST /quokka/*", action="GetBox", sent="quokka", body=body, quote=body)
    repro = repro_of('locals { id = "quokka" }', "plan", replies=[reply])
    found = disguised(repro, Public(programs=(program,)), always).repro
    [name], [new] = re.findall(r'"(\w+)"', found.files["main.tf"]), found.replies
    assert (new.on, new.action, new.sent) == (f"POST /{name}/*", "GetBox", name)
    assert new.body.startswith(f'<GetBoxResult>{{"boxOwner": "{name}"')
    assert leaks(found, "quokka", "falcon") == []


def test_a_check_keeps_only_the_words_that_the_disguised_repro_prints():
    symptom = ErrorSymptom(summary="Invalid argument", detail='"argument" of falcon is wrong')

    def run(repro):
        [name] = re.findall(r'"(\w+)"', repro.files["main.tf"])
        shows = repro.symptom.summary == "Invalid argument"
        return Seen(shows, f'Error: Invalid argument\n\n"{name}" of it is wrong')

    found = disguised(repro_of('variable "argument" {}', "plan", symptom=symptom), Public(), run)
    [name] = re.findall(r'"(\w+)"', found.repro.files["main.tf"])
    assert (found.originals, found.repro.symptom.summary) == ((), "Invalid argument")
    assert re.fullmatch(f'"{name}" of (?!falcon)[a-z]{{6}} is wrong', found.repro.symptom.detail)


def test_a_word_that_must_be_absent_cannot_be_replaced():
    repro = repro_of("", "plan", symptom=OutputSymptom(absent=["draining"]))
    found = disguised(repro, Public(), always)
    assert (found.repro.symptom.absent, found.originals[0].text) == (("draining",), "draining")
    assert leaks(found.bare, "draining") == []
