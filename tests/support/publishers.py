"""Stand-ins for the release sites, the two registries and a conda channel, with test keys."""

import json
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from hashlib import sha256

from pysequoia import SignatureMode, Tsk, sign

from tests.support.site import Site, tarred, zipped
from tfrepro.toolchain.sites import Sites

LINUX = {"os": "linux", "arch": "amd64"}


def public(key):
    return str(key.extract_certificate())


def signature(key, data):
    return sign(key.signer(), data, mode=SignatureMode.DETACHED, armor=False)


def _publish(site, folder, stem, files, key, suffix):
    """A zip with its checksums and their signature. Returns the zip's checksum."""
    archive = zipped({"LICENSE.txt": "the licence", **files})
    checksum = sha256(archive).hexdigest()
    sums = f"{'0' * 64}  {stem}_darwin_arm64.zip\n{checksum}  {stem}_linux_amd64.zip\n".encode()
    site.pages[f"{folder}/{stem}_linux_amd64.zip"] = archive
    site.pages[f"{folder}/{stem}_SHA256SUMS"] = sums
    site.pages[f"{folder}/{stem}_SHA256SUMS{suffix}"] = signature(key, sums)
    return checksum


class HashiCorp:
    def __init__(self, site):
        self.site, self.key = site, Tsk.generate("HashiCorp stand-in")
        self.fingerprint = self.key.extract_certificate().fingerprint.upper()
        self._versions = {}
        site.pages["/pgp-key.txt"] = public(self.key).encode()
        site.pages["/terraform/index.json"] = {"name": "terraform", "versions": self._versions}

    def publish(self, version, program=b"official terraform", *, key=None, arch="amd64"):
        """As for releases from before 2021, the plain signature is by another key."""
        folder, stem = f"/terraform/{version}", f"terraform_{version}"
        suffix, sums = f".{self.fingerprint[-8:]}.sig", f"{stem}_SHA256SUMS"
        _publish(self.site, folder, stem, {"terraform": program}, key or self.key, suffix)
        self.site.pages[f"{folder}/{sums}.sig"] = signature(Tsk.generate("revoked"), b"")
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


class OpenTofu:
    def __init__(self, site):
        self.site, self.key = site, Tsk.generate("OpenTofu stand-in")
        self._versions = []
        site.pages["/opentofu.asc"] = public(self.key).encode()
        site.pages["/tofu/api.json"] = {"versions": self._versions}

    def publish(self, version, program=b"official tofu"):
        stem = f"tofu_{version}"
        _publish(self.site, f"/download/v{version}", stem, {"tofu": program}, self.key, ".gpgsig")
        self._versions.insert(0, {"id": version, "files": [f"{stem}_linux_amd64.zip"]})


class Registry:
    def __init__(self, site):
        self.site, self.key = site, Tsk.generate("provider author")
        site.pages["/.well-known/terraform.json"] = {"providers.v1": "/v1/providers/"}

    def publish(self, name, version, program=b"provider", *, protocols=("5.0",), day=None):
        """Returns the reply to the download call, for a test to alter."""
        pages, command = self.site.pages, f"terraform-provider-{name.partition('/')[2]}"
        folder, stem = f"/files/{name}", f"{command}_{version}"
        files = {f"{command}_v{version}_x5": program}
        checksum = _publish(self.site, folder, stem, files, self.key, ".sig")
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
            "signing_keys": {"gpg_public_keys": [{"key_id": "", "ascii_armor": public(self.key)}]},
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
            opentofu_fingerprint=self.opentofu.key.extract_certificate().fingerprint.upper(),
            terraform_registry=servers[2].url,
            opentofu_registry=servers[3].url,
            opentofu_catalogue=servers[3].url,
            conda_channel=f"{servers[4].url}/channel",
        )

    def go_offline(self):
        for server in self.servers:
            server.close()


@contextmanager
def publishers():
    with ExitStack() as stack:
        yield Publishers([stack.enter_context(Site()) for _ in range(5)])
