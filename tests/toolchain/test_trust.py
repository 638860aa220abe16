"""A company's own certificate authority, which only the system's store holds."""

import os
import ssl
import subprocess
import sys

import pytest
import trustme
import truststore

from tests.support.publishers import Channel
from tests.support.site import Site, zipped
from tfrepro.toolchain.trust import trust_the_system_store

CLIENTS = {
    "programs": "from tfrepro.toolchain.downloads import read; read(url + '/page')",
    "links": "from tfrepro.fetch.web import Hosts, Web; Web(Hosts(raw=url)).get(url + '/page')",
    "conda": "Toolchain(Settings(), 'amd64', Sites(conda_channel=url + '/channel'))"
    ".cli('terraform', '1.9.8')",
    "pip": "Toolchain(Settings(), 'amd64').wheels(['toy'], '3.11')",
    "github": "from tfrepro.tracker.client import Client; "
    "assert Client('me/bug', Settings()).comments(1) == []",
}
WHEEL = {
    "toy-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: toy\nVersion: 1\n",
    "toy-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "toy-1.dist-info/RECORD": "",
}


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def call(authority, tmp_path):
    # truststore's contexts are for clients, and an earlier test may have put them in place.
    truststore.extract_from_ssl()
    trust_the_system_store.cache_clear()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with Site(tls) as site:
        Channel(site).publish("terraform", "1.9.8")
        site.pages["/page"] = b"text"
        site.pages["/toy-1-py3-none-any.whl"] = zipped(WHEEL)
        site.pages["/repos/me/bug/issues/1/comments?page=1&per_page=100"] = b"[]"

        def run(client, in_store):
            in_store.cert_pem.write_to_path(tmp_path / "store.pem")
            variables = {
                "PATH": os.environ["PATH"],
                # Where OpenSSL looks for the system's store. requests alone does not read it.
                "SSL_CERT_FILE": str(tmp_path / "store.pem"),
                "TFREPRO_CACHE_DIR": str(tmp_path / "cache"),
                "TFREPRO_SOURCES": "conda-forge",
                "TFREPRO_GITHUB_WAIT": "0",
                "GITHUB_API_URL": site.url,
                "PIP_CONFIG_FILE": os.devnull,
                "PIP_NO_INDEX": "1",
                "PIP_FIND_LINKS": f"{site.url}/toy-1-py3-none-any.whl",
            }
            script = "from tfrepro.toolchain.toolchain import Settings, Sites, Toolchain\n"
            command = [sys.executable, "-c", f"{script}url = {site.url!r}\n{CLIENTS[client]}"]
            return subprocess.run(command, env=variables, capture_output=True, text=True).stderr

        yield run


@pytest.mark.parametrize("client", CLIENTS)
def test_every_client_believes_the_systems_store(call, authority, client):
    assert call(client, authority) == ""


@pytest.mark.parametrize("client", ["programs", "links"])
def test_an_unknown_authority_is_refused_and_named_as_the_cause(call, client):
    assert "for want of a CA" in call(client, trustme.CA()).splitlines()[-1]
