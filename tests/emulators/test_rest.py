"""The store for any API, its profiles and the replies in front of it, with no Terraform."""

import json
import shutil
import tomllib

import pytest
from werkzeug.test import EnvironBuilder
from werkzeug.wrappers import Request

from tests.emulators.test_stores import client_of
from tfrepro.emulators.proxy.programs.jq import EditFailed, edited
from tfrepro.emulators.proxy.programs.replies import Replies, Reply
from tfrepro.emulators.proxy.programs.site import UNANSWERED
from tfrepro.emulators.store.profile import Profile, profiles
from tfrepro.emulators.store.programs.rest import RestStore
from tfrepro.errors import BadInput
from tfrepro.settings import OWN_PROFILES, load_settings

API = "https://api.example.com"
needs_jq = pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")


def store_of(text=""):
    profile = Profile.model_validate({"providers": "acme/toy", **tomllib.loads(text)})
    return RestStore(profile.model_dump(mode="json", exclude_defaults=True))


def is_unanswered(store, path):
    environ = EnvironBuilder(path).get_environ()
    assert store.respond(environ).status_code == 404
    return environ[UNANSWERED]


def test_an_object_is_made_read_by_id_or_name_changed_and_deleted():
    api = client_of(store_of())
    made = api.post(f"{API}/teams", json={"name": "a/b", "size": 1, "note": None})
    own = made.headers["Location"]
    assert (made.status_code, own) == (201, f"{API}/teams/{made.json['id']}")
    assert api.get(f"{API}/teams/a%2Fb").json == {"name": "a/b", "size": 1, "id": made.json["id"]}
    assert api.patch(own, json={"size": 2}).json["name"] == "a/b"
    assert api.put(own, json={"size": 3}).json == {"size": 3, "id": made.json["id"]}
    assert api.get(f"{API}/teams?size=3&page=1").json == [api.get(own).json]
    assert api.get(f"{API}/teams?size=4").json == []
    assert (api.delete(own).status_code, api.get(own).status_code) == (204, 404)


def test_ids_are_the_same_in_every_run_whatever_the_order_and_never_shared():
    store = store_of()

    def ids(*names):
        api = client_of(store)
        return [api.post(f"{API}/teams", json={"name": name}).json["id"] for name in names]

    assert ids("a", "b") == ids("b", "a")[::-1]
    assert len(set(ids("a", "a"))) == 2


def test_an_object_is_also_found_at_a_shorter_path_but_never_at_a_longer_one():
    store = store_of()
    api = client_of(store)
    made = api.post(f"{API}/volumes/7/snapshots", json={"size": 1, "kept": True}).json
    assert api.get(f"{API}/snapshots/{made['id']}").json == made
    assert is_unanswered(store, f"/volumes/7/snapshots/shared/{made['id']}")
    assert is_unanswered(store, f"/images/{made['id']}")
    assert api.delete(f"{API}/snapshots/{made['id']}").status_code == 204
    assert not is_unanswered(store, f"/snapshots/{made['id']}")


@needs_jq
def test_a_container_runs_only_between_its_start_and_its_stop():
    docker = profiles({})["docker"].model_dump(mode="json", exclude_defaults=True)
    api = client_of(RestStore(docker))
    made = api.post(f"{API}/containers/create?name=web", json={"Image": "web"}).json
    own, states = f"{API}/containers/{made['Id']}", []
    for action in ("start", "stop"):
        states.append(api.get(f"{own}/json").json["State"]["Running"])
        assert api.post(f"{own}/{action}").status_code == 204
    assert [*states, api.get(f"{own}/json").json["State"]["Running"]] == [False, True, False]


def test_the_bare_store_mirrors_an_envelope():
    api = client_of(store_of())
    team = api.post(f"{API}/teams", json={"team": {"name": "blue"}}).json["team"]
    assert api.get(f"{API}/teams/{team['id']}").json == {"team": team}
    assert api.get(f"{API}/teams").json == {"teams": [team]}


def test_a_404_is_an_answer_only_for_what_was_deleted_or_may_be_absent():
    store = store_of('[[rule]]\nat = "/teams/*/badge"\nmay_be_absent = true')
    api = client_of(store)
    for name in ("blue", "red"):
        api.post(f"{API}/teams", json={"name": name})
    api.delete(f"{API}/teams/red")
    paths = ("/teams/red", "/teams/blue/badge", "/teams/blue/members", "/user")
    assert [is_unanswered(store, path) for path in paths] == [False, False, True, True]


@pytest.mark.parametrize(
    ("path", "body"), [("/graphql", '{"query": "{}"}'), ("/jobs/1/start", ""), ("/jobs", "<x/>")]
)
def test_a_call_whose_effect_cannot_be_guessed_is_refused_and_named(path, body):
    store = store_of()
    assert client_of(store).post(API + path, data=body).status_code == 400
    assert store.gaps() == [f"POST api.example.com{path}"]


def test_rules_give_a_login_an_envelope_ids_and_fields():
    store = store_of("""
prefixes = "/v*"
[[rule]]
at = "/me"
login = true
answers.name = "offline"
[[rule]]
at = "/orgs/*/policies"
same_as = "/policies"
[[rule]]
at = "**"
id = "uuid"
status = 200
wrap = "{kind}"
beside.ok = true
fills.url = "{braces} stay, for {sent[name]}"
""")
    api = client_of(store)
    assert (api.get(f"{API}/v2/me").json, store.has_improvised()) == ({"name": "offline"}, False)
    made = api.post(f"{API}/v2/orgs/x/policies", json={"name": "night"})
    assert (made.status_code, made.json["ok"], len(made.json["policy"]["id"])) == (200, True, 36)
    assert api.get(f"{API}/policies/night").json["policy"]["url"] == "{braces} stay, for night"


def request_to(url, method="GET", **options):
    host, _, path = url.removeprefix("https://").partition("/")
    builder = EnvironBuilder(f"/{path}", f"https://{host}", method=method, **options)
    return Request(builder.get_environ())


@pytest.mark.parametrize(
    ("reply", "covers"),
    [
        ({"on": "POST /v2/*/records"}, True),
        ({"on": "* */records/"}, True),
        ({"on": "POST https://API.example.com/v2/*"}, True),
        ({"on": "POST */records?name=w*"}, True),
        ({"on": "POST *", "sent": '"ttl":0'}, True),
        ({"on": "POST *", "action": "Put"}, True),
        ({"on": "GET *"}, False),
        ({"on": "POST /v2/domains"}, False),
        ({"on": "POST /v2/domains/[a]/records"}, False),
        ({"on": "POST https://other.example.com/*"}, False),
        ({"on": "POST */records?name=mail"}, False),
        ({"on": "POST *", "sent": '"ttl":1'}, False),
        ({"on": "POST *", "action": "Get"}, False),
    ],
)
def test_which_requests_a_reply_covers(reply, covers):
    url = f"{API}/v2/domains/a/records?page=1&name=www"
    request = request_to(url, "POST", data='{"ttl": 0}', headers={"X-Amz-Target": "Zones.Put"})
    assert Reply(**reply).covers(request) == covers


@pytest.mark.parametrize(
    ("on", "path", "covers"),
    [
        ("GET /groups/*", "/groups/", True),
        ("GET /groups", "/groups/", True),
        ("GET /groups/*", "/groups", False),
    ],
)
def test_a_last_star_may_stand_for_an_empty_name(on, path, covers):
    assert Reply(on=on).covers(request_to(API + path)) == covers


def test_replies_take_turns():
    replies = Replies([Reply("GET *", after=1, times=2), Reply("GET *", after=4)])
    taken = [replies.take(request_to(f"{API}/")) for _ in range(6)]
    assert [one and one[0] for one in taken] == [None, 1, 1, None, 2, 2]


@needs_jq
def test_an_edit_gets_json_or_text_and_what_was_sent():
    assert json.loads(edited(b'{"a": 1}', ".a += $sent.b # more", b'{"b": 2}')) == {"a": 3}
    assert edited(b"<A>x</A>", 'sub("x"; "y")', b"") == b"<A>y</A>"


@needs_jq
@pytest.mark.parametrize(
    ("program", "said"),
    [
        (".a = ", "failed: jq: error: syntax error"),
        ("[range(1e5)]", "went past"),
        ("until(false; .)", "went past 1 s"),
    ],
)
def test_an_edit_that_is_wrong_or_greedy_fails(program, said, monkeypatch):
    monkeypatch.setenv("TFREPRO_JQ_LIMITS", "1 512")
    with pytest.raises(EditFailed, match=said):
        edited(b"{}", program, b"")


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    OWN_PROFILES.mkdir(parents=True)

    def written(name, text):
        (OWN_PROFILES / name).write_text(text)
        return load_settings()

    return written


def test_a_repositorys_profile_replaces_ours_and_reaches_a_job_with_no_checkout(own):
    settings = own("forge.toml", '\ufeffproviders = "GitLabHQ/gitlab"\r\n')
    handed = settings.model_dump(mode="json", exclude_unset=True)
    shutil.rmtree(OWN_PROFILES)
    found = profiles(load_settings(**handed).profiles)
    assert (found["forge"].providers, "gitlab" in found) == (("gitlabhq/gitlab",), False)
    assert "github" in found


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("toy.toml", "", "toy.toml: providers: this key is needed"),
        ("toy.toml", "providers = [", "toy.toml: Invalid value"),
        ("toy.toml", 'providers = "a/b"\nhost = "x"', "Did you mean `hosts`"),
        ("toy.toml", 'providers = "a/b"\n[[rule]]\nat = "/"\nwarp = "x"', "rule.1.warp: .*`wrap`"),
        ("toy.toml", 'providers = "a/b"\nenv.PATH = "/"', "no variable that a profile can set"),
        ("toy.toml", "#" * 40_000, "may have 32,000 bytes"),
        ("My Toy.toml", 'providers = "a/b"', "its name has to be"),
    ],
    ids=range(7),
)
def test_a_bad_profile_is_named_with_its_fault(own, name, text, said):
    with pytest.raises(BadInput, match=said):
        profiles(own(name, text).profiles)
