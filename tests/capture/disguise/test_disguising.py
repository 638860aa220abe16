"""Real Terraform, and a real provider."""

from tests.capture.disguise.planting import leaks, planted
from tests.support.building import repro_of
from tfrepro.capture.disguise.disguising import disguise
from tfrepro.model.request import Request
from tfrepro.model.symptoms import ErrorSymptom

WORDS = ("falcon", "quokka", "marzipan")


def printed_by(lab, repro):
    outputs = []
    with lab.watcher.overheard(lambda run, hit: outputs.append((hit, run.steps[-1].output))):
        lab.measure(repro, Request(runs=1))
    return outputs[0]


def test_derived_values_follow_their_sources_and_no_false_diff_appears(lab):
    found = disguise(lab, planted(*WORDS), Request())
    assert (found.confirmed, found.originals, leaks(found.repro, *WORDS)) == (True, (), [])
    hit, output = printed_by(lab, found.repro)
    assert hit
    assert "0 to add, 1 to change, 0 to destroy" in output


def test_a_providers_names_and_fixed_values_stay_and_a_needed_word_is_reported(lab):
    config = """
resource "tls_private_key" "falcon" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P384"
}
output "quokka" {
  value = tls_private_key.falcon.algorithm
  precondition {
    condition     = tls_private_key.falcon.algorithm == "" || parseint("marzipan", 36) != NUMBER
    error_message = "Ask the Quokka team."
  }
}
""".replace("NUMBER", str(int("marzipan", 36)))
    symptom = ErrorSymptom(summary="Module output value precondition failed", detail="Quokka team")
    repro = repro_of(config, "init", "plan", symptom=symptom, providers={"hashicorp/tls": "4.0.4"})
    found = disguise(lab, repro, Request())
    assert [one.text for one in found.originals] == [str(int("marzipan", 36)), "marzipan"]
    assert found.fixed_values == ("ECDSA", "P384")
    assert leaks(found.repro, *WORDS) == ["marzipan"]
    assert found.repro.symptom.summary == symptom.summary
    assert printed_by(lab, found.repro)[0]


def test_a_bug_that_comes_and_goes_is_given_more_runs(lab):
    config = """
resource "terraform_data" "falcon" {
  input = tonumber(parseint(substr(uuid(), 0, 1), 16) < 8 ? "quokka" : "1")
}
"""
    symptom = ErrorSymptom(summary="Invalid function argument")
    repro = repro_of(config, "apply", symptom=symptom, intermittent=True)
    found = disguise(lab, repro, Request())
    assert (found.confirmed, found.originals, leaks(found.repro, *WORDS)) == (True, (), [])
