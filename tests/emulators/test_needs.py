"""What a repro's backends ask for, told from its text alone."""

import pytest

from tests.support.building import repro_of
from tfrepro.emulators import choice
from tfrepro.emulators.addresses import origin_of
from tfrepro.emulators.aws import state
from tfrepro.emulators.postgresql.connections import connections, to_be_made
from tfrepro.hcl.backends import stores
from tfrepro.model.repro import Repro
from tfrepro.model.services import BACKENDS, SERVICES
from tfrepro.model.steps import Edit, Shell
from tfrepro.report.standalone import standalone


def backend(kind, body=""):
    return f'terraform {{\n  backend "{kind}" {{\n{body}\n}}\n}}\n'


S3 = backend("s3", 'bucket = "team"\ndynamodb_table = "locks"\nregion = "eu-west-1"')
READS = 'data "terraform_remote_state" "a" {\n  backend = "consul"\n}\n'


@pytest.mark.parametrize(
    "repro",
    [
        repro_of('resource "terraform_data" "vault" {}', "init", "apply"),
        repro_of(backend("local"), "init", "apply"),
        repro_of(backend("gcs"), "init", "apply"),
        repro_of(S3, "init -backend=false", "validate"),
        repro_of(READS, "init", "validate"),
        repro_of('# backend "pg" {}\n', "init", Shell(script="echo vault read; ls consul psql")),
    ],
)
def test_a_repro_that_needs_no_server_fetches_none(repro):
    assert choice.emulators_for(repro, [], toolchain=None) == []


@pytest.mark.parametrize("kind", sorted(BACKENDS))
def test_each_backend_that_the_rules_keep_has_one_server(kind):
    repro = repro_of(backend(kind), "init")
    assert sum(each.is_also_needed(repro) for each in choice.DECLARATIONS) == 1


def test_each_provider_that_the_rules_count_on_has_a_server():
    served = {f"{name.split('/')[1]}_" for each in choice.DECLARATIONS for name in each.providers}
    assert {prefix for service in SERVICES.values() for prefix in service.prefixes} <= served


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({"main.tf": backend("s3", 'bucket = "team"').replace("\n", "\r\n")}, "init"),
        ({"main.tf": backend("s3", 'bucket = "old"')}, "init -backend-config=bucket=team"),
        ({"main.tf": backend("s3"), "b.hcl": 'bucket = "team"\n'}, "init -backend-config b.hcl"),
        ({"main.tf": backend("s3")}, Shell(script='terraform init -backend-config="bucket=team"')),
        ({"main.tf": backend("s3", 'bucket = "t${local.a}"') + 'locals {\na = "eam"\n}'}, "init"),
        ({"main.tf.json": '{"terraform": {"backend": {"s3": {"bucket": "team"}}}}'}, "init"),
    ],
)
def test_settings_are_found_wherever_they_are_given(files, step):
    assert [store.get("bucket") for store in stores(repro_of(files, step))] == ["team"]


def test_what_a_step_makes_is_not_made_for_it():
    def made(*steps, config=S3):
        return [name for _, name, _, _ in state.objects(repro_of(config, *steps))]

    assert made("init") == ["team", "locks"]
    assert made(Shell(script="aws s3 mb s3://team"), "init") == ["locks"]
    assert made(Shell(script="aws s3 mb s3://team-2"), "init") == ["team", "locks"]
    bucket = 'resource "aws_s3_bucket" "state" {\n  bucket = "team"\n}\n'
    moves_in = ("init", "apply", Edit(files={"backend.tf": S3}), "init -migrate-state")
    assert made(*moves_in, config=bucket) == ["locks"]
    assert made("init", "apply", config=bucket + S3) == ["team", "locks"]


@pytest.mark.parametrize(
    ("address", "script", "roles", "databases"),
    [
        ("postgres://deploy:pw@db/infra", ":", ("deploy",), ("infra",)),
        ("host=db user='de ploy'", ":", ("de ploy",), ("de ploy",)),
        ("postgres://deploy@db/infra", "psql -c 'CREATE USER deploy'", (), ("infra",)),
        ("postgres://deploy@db/infra", "createdb infra", ("deploy",), ()),
        ("postgres://[", ":", (), ()),
    ],
)
def test_roles_and_databases_come_from_the_connection_string(address, script, roles, databases):
    repro = repro_of(backend("pg", f'conn_str = "{address}"'), Shell(script=script), "init")
    assert to_be_made(repro, list(connections(repro))) == (roles, databases)


@pytest.mark.parametrize("address", ["", "<host>", "ftp://a", "http://a:port", "http://a b/", "["])
def test_what_is_no_address_leads_nowhere(address):
    assert origin_of(address) is None


def test_a_repro_of_format_1_keeps_its_block_and_its_topics():
    old = Repro.model_validate(repro_of(S3, "init").model_dump() | {"format": 1})
    assert (old.files, old.involves) == ({"main.tf": S3}, ())


def test_an_exported_script_asks_before_it_uses_a_real_backend():
    assert "REAL_CLOUD" in standalone(repro_of(S3, "init"))
    assert "need psql" in standalone(repro_of("", Shell(script="psql -c 'drop table a'")))
    assert "REAL_CLOUD" not in standalone(repro_of(backend("local"), "init"))
