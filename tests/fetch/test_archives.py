import gzip
import stat
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.site import tarred, zipped
from tfrepro.fetch.archives import MAX_FILE_BYTES, MAX_MEMBERS, unpack
from tfrepro.fetch.hosts import NotFetched
from tfrepro.model.files import is_safe_path

UNWANTED = {
    "../up.tf": "x",
    "/absolute.tf": "x",
    "a\\..\\..\\up.tf": "x",
    ".terraform/providers/plugin": "x",
    "terraform.d/plugins/plugin": "x",
    ".git/config": "x",
    ".terraform.lock.hcl": "x",
    "__MACOSX/main.tf": "x",
    "repro.toml": "x",
    "program": b"\x7fELF\0",
}


def test_only_plain_text_with_safe_names_is_kept():
    link = zipfile.ZipInfo("link.tf")
    link.external_attr = stat.S_IFLNK << 16
    files = {"main.tf": "kept", "windows\\child.tf": "kept", **UNWANTED}
    kept = {"main.tf": "kept", "windows/child.tf": "kept"}
    assert unpack("a.zip", zipped({**files, link: "main.tf"})) == kept
    assert unpack("a.tgz", tarred(files, links={"link.tf": "main.tf"})) == kept


def test_a_long_log_keeps_its_end_and_a_long_configuration_is_refused():
    long = b"x" * MAX_FILE_BYTES + b"panic"
    assert unpack("debug.log", long)["debug.log"] == long[-MAX_FILE_BYTES:].decode()
    with pytest.raises(NotFetched, match=r"main\.tf is larger than 2 MB"):
        unpack("main.tf", long)


def _bomb(name="big", kind=tarfile.REGTYPE):
    header = tarfile.TarInfo(name)
    header.size, header.type = 200 << 20, kind
    return gzip.compress(header.tobuf()) + gzip.compress(bytes(1 << 20)) * 200


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.tgz", _bomb, "unpacks to more than"),
        ("a.tgz", lambda: _bomb(".git/skipped"), "unpacks to more than"),
        ("a.tgz", lambda: _bomb(kind=tarfile.GNUTYPE_LONGNAME), "unpacks to more than"),
        ("a.log.gz", _bomb, "unpacks to more than"),
        ("a.zip", lambda: zipped({str(n): "" for n in range(MAX_MEMBERS + 1)}), "20,000 files"),
        ("a.zip", lambda: zipped({"a": "x"}, zipfile.ZIP_BZIP2), "another method"),
        ("a.zip", lambda: b"<html>", "damaged"),
    ],
)
def test_an_archive_past_a_limit_is_refused(name, make, message):
    with pytest.raises(NotFetched, match=message):
        unpack(name, make())


SAMPLES = {
    "a.zip": zipped({"d/main.tf": "text"}, zipfile.ZIP_DEFLATED),
    "a.tgz": tarred({"a": "b"}),
}


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 120), st.binary(min_size=1, max_size=4))
def test_damage_gives_safe_files_or_a_refusal(name, at, noise):
    data = SAMPLES[name][:at] + noise + SAMPLES[name][at + len(noise) :]
    with suppress(NotFetched):
        assert all(map(is_safe_path, unpack(name, data)))
