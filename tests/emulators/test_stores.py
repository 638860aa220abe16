"""The stores' conventions and rules, with no Terraform."""

import base64
import itertools
import json

import pytest
from werkzeug.test import Client

from tfrepro.emulators.store.profile import profiles
from tfrepro.emulators.store.programs.azure import AzureStore
from tfrepro.emulators.store.programs.google import GoogleStore

GOOGLE = GoogleStore(profiles({})["google"].model_dump(mode="json"))
AZURE = AzureStore(profiles({})["azure"].model_dump(mode="json"))
COMPUTE = "https://compute.googleapis.com/compute/v1/projects/shop"
TOPIC = "https://pubsub.googleapis.com/v1/projects/shop/topics/orders"
BUCKETS = "https://storage.googleapis.com/storage/v1/b"
ARM = "https://management.azure.com/subscriptions/1"
GROUP = f"{ARM}/resourceGroups/shop"
NETWORK = f"{GROUP}/providers/Microsoft.Network/virtualNetworks/Main"


class Caller(Client):
    """Takes whole addresses, of which a plain client drops the host."""

    def open(self, url, **options):
        host, _, path = url.removeprefix("https://").partition("/")
        return super().open(f"/{path}", base_url=f"https://{host}", **options)


def client_of(site):
    site.reset()
    return Caller(lambda environ, start: site.respond(environ)(environ, start), use_cookies=False)


@pytest.fixture
def google():
    return client_of(GOOGLE)


@pytest.fixture
def azure():
    return client_of(AZURE)


def test_a_login_is_no_improvising_and_a_reset_leaves_nothing(google):
    assert "@" in google.get("https://openidconnect.googleapis.com/v1/userinfo").json["email"]
    assert not GOOGLE.has_improvised()
    google.put(TOPIC, json={})
    google.post(f"{TOPIC}:publish", json={})
    assert GOOGLE.has_improvised()

    GOOGLE.reset()
    assert (GOOGLE.has_improvised(), GOOGLE.gaps()) == (False, [])
    assert google.get(TOPIC).status_code == 404


@pytest.mark.parametrize(
    ("host", "collection", "body", "own_id"),
    [
        ("secretmanager", "v1/projects/p/secrets?secretId=key", {}, "key"),
        ("us-east1-run", "v2/projects/p/locations/l/services?service_id=web", {}, "web"),
        ("compute", "compute/v1/projects/p/global/networks?requestId=9", {"name": "net"}, "net"),
        ("container", "v1/projects/p/locations/l/clusters", {"cluster": {"name": "k"}}, "k"),
        ("iam", "v1/projects/p/roles", {"roleId": "ops", "role": {"title": "Ops"}}, "ops"),
        ("cloudtasks", "v2/projects/p/queues", {"name": "projects/p/queues/mail"}, "mail"),
        (
            "bigquery",
            "bigquery/v2/projects/p/datasets",
            {"datasetReference": {"datasetId": "sales"}},
            "sales",
        ),
        (
            "iam",
            "v1/projects/p/serviceAccounts",
            {"accountId": "ci", "serviceAccount": {}},
            "ci@p.iam.gserviceaccount.com",
        ),
    ],
)
def test_google_keeps_an_object_under_the_id_that_it_was_given(
    google, host, collection, body, own_id
):
    url = f"https://{host}.googleapis.com/{collection}"
    own = f"{url.partition('?')[0]}/{own_id}"
    assert google.get(own).status_code == 404
    assert google.post(url, json=body).status_code == 200
    assert google.get(own).json["name"].endswith(own_id)
    assert google.post(url, json=body).status_code == 409
    google.delete(own)
    assert google.get(own).status_code == 404


def test_a_google_write_reads_as_its_object_and_as_a_finished_operation(google):
    answer = google.put(TOPIC, json={"labels": {"a": "1"}, "regions": [], "key": None}).json
    assert answer["done"]
    assert answer["labels"] == answer["response"]["labels"] == {"a": "1"}
    assert google.get(TOPIC).json.keys() == {"name", "labels", "selfLink"}

    operation = google.post(f"{COMPUTE}/regions/r/addresses", json={"name": "front"}).json
    assert operation["status"] == "DONE"
    assert google.get(operation["targetLink"]).json["region"].endswith("/regions/r")


def test_a_google_patch_follows_its_mask_or_else_merges(google):
    google.put(TOPIC, json={"labels": {"a": "1"}, "kmsKeyName": "k", "ttl": "1s"})
    topic = {"labels": {"b": "2"}, "ttl": "9s"}
    google.patch(TOPIC, json={"topic": topic, "updateMask": "labels,kms_key_name"})
    held = google.get(TOPIC).json
    assert (held["labels"], held["ttl"], "kmsKeyName" in held) == ({"b": "2"}, "1s", False)

    google.patch(TOPIC, json={"labels": {"b": None, "c": "3"}})
    assert google.get(TOPIC).json["labels"] == {"c": "3"}


def test_googles_setters_and_policies_are_read_back(google):
    instance = f"{COMPUTE}/zones/z/instances/web"
    google.post(f"{COMPUTE}/zones/z/instances", json={"name": "web"})
    google.post(f"{instance}/setLabels", json={"labels": {"a": "1"}, "labelFingerprint": "x"})
    google.post(f"{instance}/setTags", json={"items": ["web"], "fingerprint": "x"})
    held = google.get(instance).json
    assert (held["labels"], held["tags"]["items"]) == ({"a": "1"}, ["web"])

    bindings = [{"role": "viewer", "members": ["user:a"]}]
    google.post(f"{instance}/setIamPolicy", json={"policy": {"bindings": bindings}})
    assert google.get(f"{instance}/getIamPolicy").json["bindings"] == bindings
    assert "bindings" not in google.get(f"{TOPIC}:getIamPolicy").json


def test_an_upload_keeps_its_whole_name_and_gets_a_digest(google):
    parts = (("application/json", '{"name": "notes/o/a.txt"}'), ("text/plain", "hello"))
    body = "".join(f"--x\r\nContent-Type: {kind}\r\n\r\n{text}\r\n" for kind, text in parts)
    google.post(
        "https://storage.googleapis.com/upload/storage/v1/b/files/o?uploadType=multipart",
        data=f"{body}--x--\r\n",
        content_type="multipart/related; boundary=x",
    )
    held = google.get(f"{BUCKETS}/files/o/notes%2Fo%2Fa.txt").json
    assert (held["md5Hash"], held["size"]) == ("XUFAKrxLKna5cZ2REBfFkg==", "5")


def test_dns_changes_become_record_sets(google):
    zone = "https://dns.googleapis.com/dns/v1/projects/shop/managedZones/main"
    old, other = ({"name": "www.", "type": kind, "ttl": 1} for kind in ("A", "TXT"))
    google.post(f"{zone}/changes", json={"additions": [old, other]})
    google.post(f"{zone}/changes", json={"deletions": [old], "additions": [old | {"ttl": 2}]})
    found = google.get(f"{zone}/rrsets?name=www.&type=A").json["rrsets"]
    assert [record["ttl"] for record in found] == [2]


@pytest.mark.parametrize(
    ("method", "url", "body", "gap"),
    [
        ("POST", f"{COMPUTE}/zones/z/instances/web/stop", "", ".../instances/web/stop"),
        ("POST", f"{COMPUTE}/zones/z/groups/g/addInstances", "{}", ".../groups/g/addInstances"),
        ("POST", f"{TOPIC}:publish", "{}", ".../shop/topics/orders:publish"),
        ("PUT", TOPIC, "no JSON", ".../shop/topics/orders"),
        ("PUT", TOPIC, "[]", ".../shop/topics/orders"),
        ("GET", "https://storage.googleapis.com/files/a.txt", "", "files/a.txt"),
    ],
)
def test_what_google_lacks_is_refused_and_named(google, method, url, body, gap):
    assert google.open(url, method=method, data=body).status_code == 400
    assert GOOGLE.gaps() == [f"{method} {url.split('/')[2]}/{gap}"]


@pytest.mark.parametrize(("seconds_apart", "is_refused"), [(5, True), (0.1, False)])
def test_a_provider_that_waits_for_a_change_is_refused(seconds_apart, is_refused):
    site = GoogleStore({}, clock=itertools.count(0, seconds_apart).__next__)
    google = client_of(site)
    google.put(TOPIC, json={})
    statuses = [google.get(TOPIC).status_code for _ in range(20)]
    assert set(statuses[:12]) == {200}
    assert (statuses[-1] == 400) == is_refused
    assert site.gaps() == ["a change in pubsub.googleapis.com/.../shop/topics/orders"] * is_refused


def test_an_azure_login_names_the_tenant_and_the_client(azure):
    url = "https://login.microsoftonline.com/theirs/oauth2/v2.0/token"
    token = azure.post(url, data={"client_id": "app"}).json["access_token"]
    claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    assert (claims["tid"], claims["appid"]) == ("theirs", "app")
    registered = azure.get(f"{ARM}/providers").json["value"]
    assert {"namespace": "Microsoft.Network", "registrationState": "Registered"} in registered
    assert not AZURE.has_improvised()


def test_an_azure_write_is_finished_at_once_and_read_in_any_case(azure):
    written = azure.put(NETWORK, json={"identity": {"type": "SystemAssigned"}})
    assert azure.get(written.headers["Azure-AsyncOperation"]).json == {"status": "Succeeded"}
    held = azure.get(NETWORK.lower()).json
    assert (held["name"], held["type"]) == ("Main", "Microsoft.Network/virtualNetworks")
    assert held["properties"] == {"provisioningState": "Succeeded"}
    assert held["identity"]["principalId"]


def test_an_azure_patch_merges_properties_and_replaces_tags(azure):
    assert azure.patch(NETWORK, json={}).status_code == 404
    azure.put(NETWORK, json={"tags": {"a": "1"}, "properties": {"x": 1}})
    held = azure.patch(NETWORK, json={"tags": {"b": "2"}, "properties": {"y": 2}}).json
    assert (held["tags"], held["properties"]["x"], held["properties"]["y"]) == ({"b": "2"}, 1, 2)


def test_azure_lists_by_parent_type_and_filter_and_deletes_what_lies_under(azure):
    for url in (GROUP, NETWORK, f"{NETWORK}/subnets/web", f"{NETWORK}2"):
        azure.put(url, json={})

    def names(url):
        return [held["name"] for held in azure.get(url).json["value"]]

    assert names(f"{NETWORK}/subnets") == ["web"]
    assert names(f"{GROUP}/resources") == ["Main", "Main2"]
    assert names(f"{ARM}/providers/Microsoft.Network/virtualNetworks") == ["Main", "Main2"]
    assert names(f"{ARM}/resources?$filter=name eq 'main2'") == ["Main2"]
    azure.delete(NETWORK)
    assert (names(f"{NETWORK}/subnets"), names(f"{GROUP}/resources")) == ([], ["Main2"])


def test_any_azure_role_is_found_by_its_name_and_then_by_its_id(azure):
    roles = f"{ARM}/providers/Microsoft.Authorization/roleDefinitions"
    [role] = azure.get(f"{roles}?$filter=roleName eq 'Reader'").json["value"]
    found = azure.get(f"https://management.azure.com{role['id']}").json
    assert found["properties"]["roleName"] == "Reader"


def test_a_vault_asks_for_a_login_and_keeps_a_secret_until_it_is_purged(azure):
    vault, login = "https://shop.vault.azure.net", {"Authorization": "Bearer x"}
    assert azure.put(f"{vault}/secrets/key").status_code == 401
    own = azure.put(f"{vault}/secrets/key", json={"value": "v"}, headers=login).json["id"]
    assert azure.get(own, headers=login).json["value"] == "v"
    azure.delete(f"{vault}/secrets/key", headers=login)
    assert azure.get(own, headers=login).status_code == 404
    methods = ("GET", "DELETE", "GET")
    ends = [azure.open(f"{vault}/deletedsecrets/key", method=m, headers=login) for m in methods]
    assert [end.status_code for end in ends] == [200, 204, 404]


def test_a_container_keeps_its_access_when_its_metadata_changes(azure):
    url = "https://shop.blob.core.windows.net/images?restype=container"
    assert azure.get(url).status_code == 404
    azure.put(url, headers={"x-ms-blob-public-access": "blob", "x-ms-meta-a": "1"})
    azure.put(f"{url}&comp=metadata", headers={"x-ms-meta-b": "2"})
    held = {k: v for k, v in azure.get(url).headers if k.startswith("x-ms-")}
    assert held == {"x-ms-blob-public-access": "blob", "x-ms-meta-b": "2"}


@pytest.mark.parametrize(
    ("method", "url", "gap"),
    [
        ("POST", f"{NETWORK}/reset", "management.azure.com/.../virtualNetworks/Main/reset"),
        (
            "POST",
            "https://shop.vault.azure.net/keys/k/create",
            "shop.vault.azure.net/keys/k/create",
        ),
        ("PUT", "https://shop.queue.core.windows.net/jobs", "shop.queue.core.windows.net/jobs"),
        ("GET", "https://graph.microsoft.com/v1.0/users", "graph.microsoft.com/v1.0/users"),
    ],
)
def test_what_azure_lacks_is_refused_and_named(azure, method, url, gap):
    assert azure.open(url, method=method, headers={"Authorization": "x"}).status_code == 400
    assert AZURE.gaps() == [f"{method} {gap}"]
