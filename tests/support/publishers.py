"""Stand-ins for the release sites, the two registries and a conda channel, with test keys."""

import json
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, replace
from datetime import UTC, datetime
from hashlib import sha256

from tests.support.pgp import Key
from tests.support.site import Site, tarred, zipped
from tfrepro.toolchain.sites import Sites

LINUX = {"os": "linux", "arch": "amd64"}


def _publish(site, folder, stem, files, sign, suffix):
    """A zip with its checksums and their signature. Returns the zip's checksum."""
    archive = zipped({"LICENSE.txt": "the licence", **files})
    checksum = sha256(archive).hexdigest()
    sums = f"{'0' * 64}  {stem}_darwin_arm64.zip\n{checksum}  {stem}_linux_amd64.zip\n".encode()
    site.pages[f"{folder}/{stem}_linux_amd64.zip"] = archive
    site.pages[f"{folder}/{stem}_SHA256SUMS"] = sums
    site.pages[f"{folder}/{stem}_SHA256SUMS{suffix}"] = sign(sums)
    return checksum


class HashiCorp:
    def __init__(self, site):
        self.site, self.subkey = site, Key("HashiCorp's signing subkey", expires="2022-04-20")
        self.key = Key("HashiCorp stand-in", subkeys=(self.subkey,))
        self.fingerprint = self.key.fingerprint
        self._versions = {}
        site.pages["/pgp-key.txt"] = self.key.public().encode()
        site.pages["/terraform/index.json"] = {"name": "terraform", "versions": self._versions}

    def publish(self, version, program=b"official terraform", *, sign=None, arch="amd64"):
        """Signed as the releases up to April 2021 are: the plain signature is by the key that
        leaked, and the other by a subkey that has since expired, with a wrong count of its bits."""
        folder, stem = f"/terraform/{version}", f"terraform_{version}"
        suffix, sums = f".{self.fingerprint[-8:]}.sig", f"{stem}_SHA256SUMS"
        _publish(self.site, folder, stem, {"terraform": program}, sign or self.sign, suffix)
        self.site.pages[f"{folder}/{sums}.sig"] = Key("leaked").sign(
            self.site.pages[f"{folder}/{sums}"]
        )
        filename = f"{stem}_linux_{arch}.zip"
        url = f"{self.site.url}{folder}/{filename}"
        self.site.pages[f"{folder}/index.json"] = self._versions[version] = {
            "name": "terraform",
            "version": version,
            "shasums": sums,
            "shasums_signature": f"{sums}.sig",
            "shasums_signatures": [f"{sums}.sig", sums + suffix],
            "builds": [{"os": "linux", "arch": arch, "filename": filename, "url": url}],
        }
        return f"{folder}/{filename}"

    def sign(self, data):
        return self.subkey.sign(data, overstated=True)


class OpenTofu:
    def __init__(self, site):
        self.site, self.key = site, Key("OpenTofu stand-in")
        self._versions = []
        site.pages["/opentofu.asc"] = self.key.public().encode()
        site.pages["/tofu/api.json"] = {"versions": self._versions}

    def publish(self, version, program=b"official tofu"):
        stem, folder = f"tofu_{version}", f"/download/v{version}"
        _publish(self.site, folder, stem, {"tofu": program}, self.key.sign, ".gpgsig")
        if version.startswith("1.6.0-"):
            del self.site.pages[f"{folder}/{stem}_SHA256SUMS.gpgsig"]
        self._versions.insert(0, {"id": version, "files": [f"{stem}_linux_amd64.zip"]})


class Registry:
    def __init__(self, site):
        self.site, self.key = site, Key("provider author")
        site.pages["/.well-known/terraform.json"] = {"providers.v1": "/v1/providers/"}

    def publish(self, name, version, program=b"provider", *, protocols=("5.0",), day=None):
        """Returns the reply to the download call, for a test to alter."""
        pages, command = self.site.pages, f"terraform-provider-{name.partition('/')[2]}"
        folder, stem = f"/files/{name}", f"{command}_{version}"
        files = {f"{command}_v{version}_x5": program}
        checksum = _publish(self.site, folder, stem, files, self.key.sign, ".sig")
        listed = pages.setdefault(f"/v1/providers/{name}/versions", {"versions": []})
        listed["versions"].append(
            {"version": version, "protocols": protocols, "platforms": [LINUX]}
        )
        if day:
            self._date(name, version, f"{day}T12:00:00Z")
        pages[f"/v1/providers/{name}/{version}/download/linux/amd64"] = reply = {
            **LINUX,
            "protocols": protocols,
            "filename": f"{stem}_linux_amd64.zip",
            "download_url": f"{self.site.url}{folder}/{stem}_linux_amd64.zip",
            "shasums_url": f"{folder}/{stem}_SHA256SUMS",
            "shasums_signature_url": f"{folder}/{stem}_SHA256SUMS.sig",
            "shasum": checksum,
            "signing_keys": {"gpg_public_keys": [{"key_id": "", "ascii_armor": self.key.public()}]},
        }
        return reply

    def _date(self, name, version, moment):
        pages = self.site.pages
        ours = pages.setdefault(f"/v2/providers/{name}?include=provider-versions", {"included": []})
        ours["included"].append({"attributes": {"version": version, "published-at": moment}})
        theirs = pages.setdefault(f"/registry/docs/providers/{name}/index.json", {"versions": []})
        theirs["versions"].append({"id": f"v{version}", "published": moment})


class Channel:
    def __init__(self, site):
        self.site, self._packages = site, {}
        for subdir, packages in (("linux-64", self._packages), ("noarch", {})):
            index = {"info": {"subdir": subdir}, "packages": packages, "packages.conda": {}}
            site.pages[f"/channel/{subdir}/repodata.json"] = index

    def publish(self, name, version, files=None, *, build=0, served=True, depends=()):
        files = files or {f"bin/{name}": f"conda {name} {version} build {build}"}
        index = {
            "name": name,
            "version": version,
            "subdir": "linux-64",
            "depends": list(depends),
            "build": str(build),
            "build_number": build,
            "timestamp": int(datetime(2024, 1, 1 + build, tzinfo=UTC).timestamp() * 1000),
        }
        paths = {
            "paths_version": 1,
            "paths": [{"_path": p, "path_type": "hardlink"} for p in files],
        }
        info = {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths)}
        archive, filename = tarred(files | info, "bz2"), f"{name}-{version}-{build}.tar.bz2"
        self._packages[filename] = {**index, "sha256": sha256(archive).hexdigest()}
        path = f"/channel/linux-64/{filename}"
        if served:
            self.site.pages[path] = archive
        return path


class Publishers:
    def __init__(self, servers):
        self.servers = servers
        self.hashicorp, self.opentofu = HashiCorp(servers[0]), OpenTofu(servers[1])
        self.registry, self.opentofu_registry = Registry(servers[2]), Registry(servers[3])
        self.channel = Channel(servers[4])
        self.sites = Sites(
            terraform_releases=servers[0].url,
            terraform_key=f"{servers[0].url}/pgp-key.txt",
            terraform_fingerprint=self.hashicorp.fingerprint,
            opentofu_releases=servers[1].url,
            opentofu_downloads=f"{servers[1].url}/download",
            opentofu_fingerprint=self.opentofu.key.fingerprint,
            terraform_registry=servers[2].url,
            opentofu_registry=servers[3].url,
            opentofu_catalogue=servers[3].url,
            conda_channel=f"{servers[4].url}/channel",
        )

    def environment(self, folder, **sites):
        """Variables that point any tfrepro started with them at the stand-ins.

        No setting can move the sites or their pinned keys, so Python's start-up hook does it.
        conda-forge stays the real one, since the sandbox needs a real shell.
        """
        values = astuple(replace(self.sites, conda_channel=Sites.conda_channel, **sites))
        folder.mkdir(exist_ok=True)
        (folder / "sitecustomize.py").write_text(
            "import contextlib\n"
            "with contextlib.suppress(ImportError):\n"
            "    from tfrepro.toolchain.sites import Sites\n"
            f"    Sites.__init__.__defaults__ = {values!r}\n"
        )
        return {"PYTHONPATH": str(folder), "TFREPRO_SOURCES": "official"}

    def go_offline(self):
        for server in self.servers:
            server.close()


@contextmanager
def publishers():
    with ExitStack() as stack:
        yield Publishers([stack.enter_context(Site()) for _ in range(5)])
