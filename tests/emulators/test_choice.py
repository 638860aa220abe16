import pytest

from tests.support.building import repro_of
from tfrepro.emulators.choice import emulators_for, placeholders, replayed_providers, shared_servers


def test_placeholders_are_those_of_the_providers_in_use():
    assert placeholders(["hashicorp/aws", "hashicorp/null"]) == {"AWS_DEFAULT_REGION": "us-east-1"}
    assert placeholders(["hashicorp/google-beta"])["GOOGLE_PROJECT"] == "offline-project"


@pytest.mark.parametrize(
    ("provider", "step"),
    [("acme/toy", "validate"), ("hashicorp/google", "validate"), ("hashicorp/aws", "validate")],
)
def test_nothing_is_fetched_where_nothing_would_be_called(provider, step):
    emulators = emulators_for(repro_of("", step), [provider], toolchain=None)
    assert emulators == shared_servers(emulators, toolchain=None) == []


@pytest.mark.parametrize(("step", "replayed"), [("plan", ("hashicorp/aws",)), ("validate", ())])
def test_a_schema_is_replayed_only_beside_an_emulator_that_asks_for_it(step, replayed):
    assert replayed_providers(repro_of("", step), ["hashicorp/aws", "hashicorp/helm"]) == replayed


def test_an_emulator_comes_before_a_profile_and_the_bare_store_takes_the_rest():
    providers = ["acme/toy", "acme/other", "integrations/github", "hashicorp/aws", "hashicorp/null"]
    own = {"ours": 'providers = "hashicorp/aws"'}
    emulators = emulators_for(repro_of("", "plan"), providers, None, own)
    assert [one.program.name for one in emulators] == ["moto", "github-store", "api-store"]
