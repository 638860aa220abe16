"""A report reads the same however it was saved."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.building import PROJECT, tfrepro
from tfrepro.api.reading import load
from tfrepro.cli.options import request_from
from tfrepro.errors import BadInput, Unavailable
from tfrepro.fetch.archives import MAX_FILE_BYTES, unpack
from tfrepro.fetch.checkout.tree import Selection
from tfrepro.fetch.hosts import NotFetched
from tfrepro.model.decoding import readable_text
from tfrepro.model.manifest.reading import read_repro
from tfrepro.model.manifest.writing import write_repro
from tfrepro.settings import Settings

REPORT = """# validation

On Terraform v1.9.8:

```hcl
variable "n" {
  default = "WORDS"
}
```
"""
WESTERN = ["é", "Größe", "¿Qué pasó?", "Ça échoue après l’apply…", "não", "ÆØÅ", "“5 €” – £4°"]
SAVED = {
    "windows-1252": lambda text: text.encode("cp1252"),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16le"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16be"),
}


def decoded(content):
    return readable_text("report.md", content)


def loaded(folder, content):
    (folder / "report.md").write_bytes(content)
    return load(str(folder / "report.md"), Settings())


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("words", WESTERN)
def test_a_report_reads_as_it_does_in_utf_8(tmp_path, way, words):
    report = REPORT.replace("WORDS", words)
    repro = loaded(tmp_path, SAVED[way](report))
    assert f'"{words}"' in repro.files["main.tf"]
    assert repro == loaded(tmp_path, report.encode())


@pytest.mark.parametrize("stray", ["It’s the same.", "é", "â€"])
def test_a_stray_byte_changes_nothing_else(tmp_path, stray):
    report = REPORT.replace("WORDS", "café │")
    mixed = report.encode() + stray.encode("cp1252")
    assert decoded(mixed) == report + stray
    assert loaded(tmp_path, mixed) == loaded(tmp_path, (report + stray).encode())


@pytest.mark.parametrize("content", [b"caf\xc3\xa9\n\n\x9d", "a\n\nbc".encode("utf-16")[:-1]])
def test_a_byte_that_is_no_character_is_refused_with_its_line(tmp_path, content):
    with pytest.raises(BadInput, match="at line 3"):
        loaded(tmp_path, content)


def test_a_folder_with_configuration_that_is_not_utf_8_is_refused(tmp_path):
    (tmp_path / "main.tf").write_bytes('locals {\n  a = "café"\n}\n'.encode("cp1252"))
    with pytest.raises(BadInput, match=r"main\.tf is not text in UTF-8, at line 2"):
        load(str(tmp_path), Settings())


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("content", [b"caf\xe9", codecs.BOM_UTF8 + b"{}"])
def test_a_data_file_keeps_its_bytes(number, content):
    repro = read_repro(f"format = {number}", {"main.tf": b"", "data.json": content})
    kept = write_repro(repro)[1]["data.json"]
    assert (kept if isinstance(kept, bytes) else kept.encode()) == content


def test_text_that_utf_8_cannot_hold_is_refused():
    with pytest.raises(BadInput, match="half a surrogate pair"):
        read_repro("format = 2", {"main.tf": "# \udce9"})


def test_linked_configuration_is_never_converted():
    with pytest.raises(NotFetched, match=r"main\.tf is not text in UTF-8, at line 1"):
        unpack("main.tf", 'a = "é"'.encode("cp1252"))


def test_a_file_of_a_repository_keeps_its_bytes_or_is_refused():
    selection = Selection()
    selection.add("motd.tpl", b"caf\xe9", is_named=False)
    assert (selection.files, selection.binaries) == ({}, {"motd.tpl": "Y2Fm6Q=="})
    with pytest.raises(Unavailable, match="at line 1"):
        selection.add("main.tf", b"# caf\xe9", is_named=True)


@pytest.mark.parametrize("way", SAVED)
def test_a_linked_file_reads_as_it_does_in_utf_8(way):
    assert unpack("crash.log", SAVED[way]("panic: Größe")) == {"crash.log": "panic: Größe"}


def test_a_long_log_cut_through_a_character_is_still_utf_8():
    assert set(unpack("a.log", "│".encode() * MAX_FILE_BYTES)["a.log"]) == {"│"}


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_never_taken_for_anything_else(text):
    assert decoded(text.encode()) == text


@pytest.mark.parametrize("text", ["€", "# £5\n", 'encoding = "cp1252" # é', "\x1b[31mé\x1b[0m"])
def test_neither_shortness_nor_a_named_charset_misleads(text):
    assert decoded(text.encode()) == decoded(text.encode("cp1252")) == text


def test_every_known_report_survives_every_encoding():
    texts = [path.read_text() for path in (PROJECT / "tests/reports").rglob("*.md")]
    assert len(texts) > 30
    for text in texts:
        assert decoded(text.encode()) == decoded(text.encode("utf-16")) == text
        western = text.encode("cp1252", errors="ignore")
        assert decoded(western) == western.decode("cp1252")


@pytest.mark.parametrize("content", [b"PK\3\4\0\0", b"\x81\x8d", "# a".encode("utf-16le")])
def test_what_is_not_text_is_refused(tmp_path, content):
    with pytest.raises(BadInput, match="is not text in UTF-8, UTF-16 or Windows-1252"):
        loaded(tmp_path, content)


ISSUES = [{"number": number, "title": "a", "body": "x", "comments": []} for number in (1, 2)]


@pytest.mark.parametrize(
    "listing", [json.dumps(ISSUES, indent=2), "\n".join(map(json.dumps, ISSUES)), "[]\n"]
)
def test_a_list_of_issues_is_refused(tmp_path, listing):
    with pytest.raises(BadInput, match="is a list of issues: `tfrepro triage`"):
        loaded(tmp_path, listing.encode())


def test_a_piped_list_of_issues_is_bad_input():
    done = tfrepro("run", "-", input=json.dumps(ISSUES))
    assert (done.returncode, done.stdout) == (2, "")
    assert "`tfrepro triage` takes those" in done.stderr


def test_a_title_in_brackets_is_no_list(tmp_path):
    assert loaded(tmp_path, b"[] is refused\n\nIt fails.").title == "[] is refused"


def test_text_to_expect_that_is_not_utf_8_is_refused():
    with pytest.raises(BadInput, match="UTF-8"):
        request_from(expect="caf\udce9")
