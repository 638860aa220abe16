import base64
import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.building import PROJECT, repro_of
from tests.support.pace import laps
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.thread import Thread
from tfrepro.output.hiding import stand_ins_in, without_secrets
from tfrepro.readers.rules.threads import read_thread

SECRET = "hunter2-Zq"


def stand_in(secret):
    return without_secrets(f"password = '{secret}'")[12:-1]


def shape(text):
    return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub("[0-9]", "0", text)))


@given(st.from_regex(r"\A[g-w][A-Z]![a-zA-Z0-9!#&+,:;<=>?@^_-]{5,30}\Z"))
def test_a_stand_in_has_the_shape_and_depends_on_nothing_else(secret):
    other = secret.translate(str.maketrans("ghijk01AB", "hijkg10BA"))
    assert secret != stand_in(secret) == stand_in(other)
    assert shape(stand_in(secret)) == shape(secret)
    assert stand_in(stand_in(secret)) == stand_in(secret)


def test_secrets_of_one_shape_stay_apart():
    text = without_secrets("\n".join(f'token = "Passw0rd{n:03}"' for n in range(200)))
    assert len(set(text.split("\n"))) == 200
    assert "Passw0rd" not in text


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.upper,
        lambda text: f"-x{text}",
        lambda text: quote(text, safe=""),
        lambda text: base64.b64encode(text.encode()).decode(),
        lambda text: json.dumps({"password": text}).replace("<", "\\u003c"),
        lambda text: json.dumps(f"a\n{text}"),
    ],
)
def test_it_is_the_same_in_every_place_and_spelling(spell):
    secret = 'Su<mmer"2024'
    report = "It printed {}.\n\npassword = '{}'"
    new = stand_in(secret)
    assert without_secrets(report.format(spell(secret), secret)) == report.format(spell(new), new)


@pytest.mark.parametrize(
    ("secret", "kept"),
    [
        (r"Abc\n\u003cDef9", r"...\\n\\u003c...."),
        ("Abc9-${var.suffix}", r"....-\$\{var\.suffix\}"),
        ("Abc%40Def9", "...%40...."),
        ("ghp_" + "Z1" * 18, r"ghp_\w{36}"),
        ("00ff" * 8, "[0-9a-f]{32}"),
        ("Größe-99x", "..[àéîõü]{2}.-..."),
        ('{"user": "Abcd9", "admin": true}', r'\{"user": ".....", "admin": true\}'),
    ],
)
def test_it_keeps_what_gives_a_value_its_form(secret, kept):
    assert stand_in(secret) != secret
    assert re.fullmatch(kept, stand_in(secret))


@pytest.mark.parametrize(
    "text",
    [
        'secret_string = "{{\\"user\\":\\"app\\",\\"password\\":\\"{0}\\"}}" and {0}',
        'password = sensitive("{0}")',
        "password = <<-EOT\n  {0}\n  EOT",
        "[default]\npassword = {0}\n",
        "The password is `{0}`.",
        "İ" * 900 + "\n\nPASSWORD={0}" + "\nquiet" * 900 + "\ncurl -u a:{0}",
    ],
    ids=range(6),
)
def test_only_the_secret_is_replaced(text):
    assert without_secrets(text.format(SECRET)) == text.format(stand_in(SECRET))


_PIECES = ["password", "token", " = ", "=", ": ", '"', "'", "\n", " ", "{", "\\", "a://b:", "@"]


@given(st.lists(st.sampled_from([*_PIECES, SECRET, "mysql -p", "Bearer ", "é"]), max_size=20))
def test_a_second_pass_changes_nothing(pieces):
    once = without_secrets(f'secret = "{"".join(pieces)}"')
    assert without_secrets(once) == once


def test_a_secret_in_base64_still_decodes():
    encoded = stand_in(base64.b64encode(SECRET.encode()).decode())
    assert base64.b64decode(encoded).decode() == stand_in(SECRET)
    assert stand_in(encoded) == encoded


def test_a_private_key_keeps_its_lines_and_the_prose_after_it():
    begin, end = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
    for text in (f"{begin}\n{'aZ3d' * 16}\n{end}\nIt fails", f"{begin}\n{'aZ3d' * 16}\nIt fails"):
        old, new = text.split("\n"), without_secrets(text).split("\n")
        assert [a == b for a, b in zip(old, new, strict=True)].count(False) == 1


@pytest.mark.parametrize(
    "text",
    [
        'password = "password"',
        'password = "<redacted>"',
        'password = "xxxxxxxx"',
        'password = "postgres"\nengine = "postgres"',
        'secret_key = "mock_secret_key"',
        'secret = "broker"\nresource "aws_vpc" "broker" {}',
        'secret = "aws_vpc"\nresource "aws_vpc" "a" {}',
        'secret = "jsonencode"\na = jsonencode(1)',
        '"password": "must be at least 8 characters"',
        "It fails with bearer authentication.",
        'token = "1"\ncount = 1',
        "password=var.db_password",
        "password=random_password.db.result",
        'password=file("a")',
        'credentials = "account.json"',
        'private_key = "~/.ssh/id_rsa"',
        'private_key = "${path.module}/id"',
        'secret = "projects/one/secrets/two"',
        'export TOKEN="$VAULT_TOKEN"',
        'join("", ["password: ", var.one, "x"])',
        'password: "" => "<sensitive>"',
        "postgres://me:${var.word}@db",
        (PROJECT / "tests/reports/password-json-escape.md").read_text(),
    ],
    ids=lambda text: text[:40],
)
def test_ordinary_values_stay(text):
    assert without_secrets(text) == text


def test_a_short_word_stays_in_a_sentence():
    new = stand_in("wrong")
    text = 'password = "{0}"\ncopy = "{0}"\nError: wrong type'
    assert without_secrets(text.format("wrong")) == text.format(new)


def test_every_part_of_a_repro_has_the_same_stand_ins():
    def repro(one, two):
        return repro_of(
            {"main.tf": f'url = "db://me:{one}@host"\ncopy = "{two}"\n', "db_password": two},
            Command(args=("apply", "-var", f"token={one}"), env={"TF_VAR_secret": two}),
            symptom=OutputSymptom(absent=(one,)),
            binaries={"a.zip": "AIza" + "b" * 36},
            providers={"1password/onepassword": "2.1.2"},
        )

    hidden = without_secrets(repro(SECRET, "second-pw"))
    assert hidden == repro(stand_in(SECRET), stand_in("second-pw"))
    assert set(stand_ins_in(hidden)) == {stand_in(SECRET), stand_in("second-pw")}


def test_what_joins_a_thread_gets_its_stand_ins_even_after_it_was_stored():
    thread = read_thread(f'# {SECRET} fails\n\npassword = "{SECRET}" on machine2-Eu or server1-Eu')
    assert SECRET not in f"{thread!r} {thread.model_dump_json()}"
    for earlier in (thread, Thread.model_validate_json(thread.model_dump_json())):
        late = without_secrets(f"server1-Eu said {SECRET}", earlier)
        assert late == f"server1-Eu said {stand_in(SECRET)}"


def test_thousands_of_secrets_do_not_make_it_slow():
    text = "".join(f"GET /a?X-Amz-Signature={n * 7919**9:064x} done\n" for n in range(3000))
    assert laps(lambda: without_secrets(text)) < 100
