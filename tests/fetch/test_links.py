import gzip
import time
from dataclasses import replace

import pytest

from tests.support.site import RATE_LIMITED, Page, Site, dead_address, redirect, tarred, zipped
from tfrepro.errors import Failure
from tfrepro.fetch.hosts import Hosts, NotFetchedNow
from tfrepro.fetch.links import MAX_LINKS, attach
from tfrepro.fetch.web import MAX_BYTES, Web
from tfrepro.lab.threads import with_attachments
from tfrepro.model.thread import Post, Thread
from tfrepro.readers.rules.reader import Rules
from tfrepro.settings import Settings

THREAD = Thread(title="A bug", opening=Post(body=""))
MAIN = 'output "a" { value = 1 }\n'
UPLOAD = "https://github.com/user-attachments/files/7"
BLOCKED = b'{"message":"Repository access blocked","block":{"reason":"tos"}}'
GIST = "https://gist.github.com/someone/abc123"
UPLOADED = "/github/user-attachments/files/7"


@pytest.fixture
def fetch(hosts):
    return lambda url: attach(THREAD, [url], Settings(), hosts).attachments[0]


@pytest.mark.parametrize(
    ("name", "body", "files"),
    [
        ("main.tf.txt", b"\xef\xbb\xbf" + MAIN.encode(), {"main.tf": MAIN}),
        ("crash%20one.log", b"panic", {"crash one.log": "panic"}),
        ("debug.log.gz", gzip.compress(b"trace"), {"debug.log": "trace"}),
        (
            "bug.ZIP",
            zipped({"bug/main.tf": MAIN, "bug/m/a.tf": ""}),
            {"main.tf": MAIN, "m/a.tf": ""},
        ),
        ("bug.tar.gz", tarred({"./main.tf": MAIN}), {"main.tf": MAIN}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_attachments(site, fetch, name, body, files):
    site.pages[f"{UPLOADED}/{name}"] = redirect("/signed?key=1")
    site.pages["/signed?key=1"] = body
    assert fetch(f"{UPLOAD}/{name}").files == files


@pytest.mark.parametrize("path", ["someone/abc123", "abc123", "someone/abc123/#file-main-tf"])
def test_a_gist_with_a_truncated_file(site, fetch, path):
    raw = f"{site.url}/raw_gists/whole"
    site.pages["/raw_gists/whole"] = b"the whole log"
    site.pages["/api/gists/abc123"] = {
        "files": {
            "main.tf": {"content": MAIN, "raw_url": raw, "truncated": False},
            "debug.log": {"content": "the wh", "raw_url": raw, "truncated": True},
        }
    }
    found = fetch(f"https://gist.github.com/{path}")
    assert found.files == {"main.tf": MAIN, "debug.log": "the whole log"}


@pytest.mark.parametrize(
    ("path", "names"),
    [
        ("", {"top.tf"}),
        (".git", {"top.tf"}),
        ("/tree/fix/cycle/one", {"main.tf", "vars.tf"}),
        ("/blob/fix/cycle/one/main.tf#L3-L9", {"main.tf", "vars.tf"}),
        ("/tree/fix/cycle/two/", {"two/main.tf", "shared/main.tf"}),
        ("/blob/main/out.log", {"out.log"}),
    ],
)
def test_repositories(site, push, fetch, path, names):
    caller = 'module "m" {\n  source = "../shared"\n}\n'
    files = {"one/main.tf": MAIN, "one/vars.tf": "", "two/main.tf": caller, "shared/main.tf": MAIN}
    push("me/bug", "", {"top.tf": MAIN})
    push("me/bug", "fix/cycle", files)
    site.pages["/raw/me/bug/main/out.log"] = b"output"
    assert fetch(f"https://github.com/me/bug{path}").files.keys() == names


def test_a_repository_is_had_when_the_api_is_rate_limited(site, fetch):
    site.pages["/api/repos/me/bug/tarball"] = RATE_LIMITED
    site.pages["/github/me/bug/archive/HEAD.tar.gz"] = tarred({"bug-main/main.tf": MAIN})
    assert fetch("https://github.com/me/bug").files == {"main.tf": MAIN}


@pytest.mark.parametrize(
    ("page", "problem"),
    [
        (Page(status=404), "does not have it, or it is private"),
        (Page(BLOCKED, status=403), "has blocked it"),
        (Page(status=400), "answers 400"),
        (Page(b"\x7fELF\0"), "no text file"),
        (Page(bytes(MAX_BYTES + 1)), "larger than 25 MB"),
        (Page(gzip.compress(bytes(MAX_BYTES + 1)), headers={"Content-Encoding": "gzip"}), "larger"),
        (redirect(f"{UPLOADED}/a.txt"), "redirects more than 5 times"),
        (redirect("http://["), "malformed"),
    ],
)
def test_a_link_that_fails_says_why(site, fetch, page, problem):
    site.pages[f"{UPLOADED}/a.txt"] = page
    found = fetch(f"{UPLOAD}/a.txt")
    assert problem in found.problem and not found.files


@pytest.mark.parametrize(
    ("page", "trouble"),
    [
        (RATE_LIMITED, r"limits anonymous requests \(403\)"),
        (Page(status=429), r"limits anonymous requests \(429\)"),
        (Page(status=503), "answers 503"),
        (Page(b"{}{}", cut_off=True), "cut off"),
        (Page(b"<html>Sign in to the proxy</html>"), "cannot be understood"),
        (Page(delay=1), "does not answer in time"),
    ],
)
def test_passing_trouble_is_a_failure_of_ours(site, hosts, monkeypatch, page, trouble):
    if page.delay:
        monkeypatch.setattr("tfrepro.fetch.web.READ_SECONDS", 0.1)
    site.pages["/api/gists/abc123"] = site.pages["/archives/gist/abc123/tar.gz/HEAD"] = page
    with pytest.raises(Failure, match=f"^{GIST} could not be fetched just now: .*{trouble}"):
        attach(THREAD, [GIST], Settings(), hosts)


def report(config, actual="```\nError: Cycle\n```", repository=""):
    body = (
        f"### Terraform Version\n\n1.9.8\n\n### Terraform Configuration Files\n\n{config}\n\n"
        f"### Debug Output\n\n{GIST}\n\n### Actual Behavior\n\n{actual}\n\n"
        "### Steps to Reproduce\n\n1. `terraform plan`\n"
    )
    return Thread(title="A bug", opening=Post(body=body), repository=repository)


def test_with_no_network_only_a_report_that_needs_no_link_goes_on(monkeypatch):
    pasted = f"```hcl\n{MAIN}```"
    with dead_address() as nowhere:
        monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)
        monkeypatch.setenv("GITHUB_API_URL", nowhere)
        (log,) = with_attachments(report(pasted), Settings()).attachments
        assert log.problem == "127.0.0.1 cannot be reached"
        for lacking in (report(f"{GIST}4"), report(pasted, "See the log.", "me/bug")):
            with pytest.raises(Failure, match="cannot be reached"):
                with_attachments(lacking, Settings())


@pytest.mark.parametrize("revision", ["", "f" * 40])
def test_a_gist_is_had_when_the_api_is_rate_limited(site, fetch, revision):
    site.pages[f"/api/gists/abc123/{revision}".rstrip("/")] = RATE_LIMITED
    archive = tarred({"abc123-top/main.tf": MAIN, "abc123-top/debug.log": "trace"})
    site.pages[f"/archives/gist/abc123/tar.gz/{revision or 'HEAD'}"] = archive
    assert fetch(f"{GIST}/{revision}").files == {"main.tf": MAIN, "debug.log": "trace"}


@pytest.mark.parametrize("page", [RATE_LIMITED, Page(status=503)])
def test_trouble_with_a_mere_log_leaves_a_complete_report_its_run(site, hosts, monkeypatch, page):
    monkeypatch.setattr("tfrepro.fetch.links.Hosts", lambda: hosts)
    site.pages["/api/gists/abc123"] = site.pages["/archives/gist/abc123/tar.gz/HEAD"] = page
    pasted = f"```hcl\n{MAIN}```"
    (log,) = with_attachments(report(pasted, repository="me/bug"), Settings()).attachments
    assert str(page.status) in log.problem
    for lacking in (report(GIST), report(pasted, "See the log.")):
        with pytest.raises(Failure, match="could not be fetched just now"):
            with_attachments(lacking, Settings())


def test_fetching_can_be_turned_off(site, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", site.url)
    monkeypatch.setenv("TFREPRO_FETCH", "false")
    notes = Rules().draft(with_attachments(report(GIST), Settings())).notes
    assert any("turned off by the setting `fetch`" in note.text for note in notes)
    assert site.asked == []


def test_a_passing_server_error_is_retried(site, fetch):
    site.pages[f"{UPLOADED}/a.txt"] = [Page(status=502), b"text"]
    assert fetch(f"{UPLOAD}/a.txt").files == {"a.txt": "text"}


def test_no_link_redirect_or_reply_leads_off_the_allowlist(site, fetch):
    with Site() as other:
        site.pages[f"{UPLOADED}/a.txt"] = redirect(f"{other.url}/a")
        site.pages[f"{UPLOADED}/b.txt"] = redirect(f"{site.url}@{other.host}/b")
        site.pages["/api/gists/abc123"] = {"files": {"c": {"raw_url": f"{other.url}/c"}}}
        for url in (f"{UPLOAD}/a.txt", f"{UPLOAD}/b.txt", "https://gist.github.com/abc123"):
            assert "not allowed" in fetch(url).problem
        assert "only GitHub's" in fetch(f"{other.url}/main.tf").problem
        assert other.asked == []


def test_a_ref_cannot_name_another_api_call(site, fetch):
    assert fetch("https://github.com/me/bug/tree/%2E%2E/x").problem
    assert site.asked == []


def test_the_real_allowlist_is_https_and_exact(monkeypatch):
    monkeypatch.delenv("GITHUB_API_URL", raising=False)
    assert Hosts().allows("https://codeload.github.com/me/bug/tar.gz/main")
    for url in ("http://github.com/a", "https://github.com.example/a", "https://github.com:8/a"):
        assert not Hosts().allows(url)
    monkeypatch.setenv("GITHUB_API_URL", "https://git.example/api/v3/")
    assert Hosts().api == "https://git.example/api/v3"


def test_no_credential_is_sent(site, push, fetch, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    push("me/bug", "", {"main.tf": MAIN})
    assert fetch("https://github.com/me/bug").files
    assert not any("Authorization" in headers for headers in site.headers)


def test_every_link_is_accounted_for_when_the_host_is_down(hosts):
    urls = [f"{UPLOAD}/{number}.txt" for number in range(MAX_LINKS + 1)]
    with dead_address() as nowhere:
        offline = replace(hosts, github=nowhere)
        found = attach(THREAD, urls + urls, Settings(), offline, lambda *_: True).attachments
    assert [one.url for one in found] == urls
    assert {one.problem for one in found[:-1]} == {"127.0.0.1 cannot be reached"}
    assert "only the first 10" in found[-1].problem


def test_a_trickle_ends_at_the_deadline(site, hosts):
    site.pages["/slow"] = Page(bytes(2000), trickle=0.02)
    began = time.monotonic()
    with pytest.raises(NotFetchedNow, match="used up"):
        Web(hosts, seconds=0.2).get(f"{site.url}/slow")
    assert time.monotonic() - began < 5


def test_links_do_not_lead_to_an_enterprise_server(monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.example.org")
    monkeypatch.setenv("GITHUB_API_URL", "https://git.example.org/api/v3")
    assert not Hosts().allows("https://git.example.org/api/v3/gists/1")
