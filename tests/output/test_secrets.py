import pytest

from tests.support.pace import laps
from tfrepro.output.secrets import masked

# Put together here, so that no scanner takes this file for a leak.
AWS_KEY = "AKIA" + "Q7" * 8
LONG = "aB3d" * 10
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"using {AWS_KEY}.", "using ***."),
        (f"ghp_{LONG} and github_pat_{LONG}", "*** and ***"),
        (f"abcdefghijklmn.atlasv1.{LONG}", "***"),
        (f"eyJ{LONG}.eyJ{LONG}.{LONG}", "***"),
        (f"a\n{BEGIN}\n{LONG}\n{END}\nb", "a\n***\nb"),
        (f"{BEGIN}\n│ {LONG}\n│ {LONG}", "***"),
        ('master_password = "two words"', 'master_password = "***"'),
        ('"clientSecret": "x\\"y"', '"clientSecret": "***"'),
        ('{\\"token\\":\\"abc\\"}', '{\\"token\\":\\"***\\"}'),
        (f"export AWS_SECRET_ACCESS_KEY={LONG} x", "export AWS_SECRET_ACCESS_KEY=*** x"),
        (f"aws_secret_access_key = {LONG}", "aws_secret_access_key = ***"),
        (f"  token: {LONG}", "  token: ***"),
        (
            'variable "db_password" {\n  default = "abc"\n}',
            'variable "db_password" {\n  default = "***"\n}',
        ),
        ("postgres://admin:abc@db.example/x", "postgres://admin:***@db.example/x"),
        (f"Authorization: Bearer {LONG}", "Authorization: Bearer ***"),
        ("?X-Amz-Signature=abc&x=1", "?X-Amz-Signature=***&x=1"),
    ],
)
def test_secrets_are_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "password = var.password",
        "password = random_password.db1.result",
        'token = "${var.token}"',
        'password = ""',
        'resource "random_password" "x" {',
        "Error: invalid token: unexpected end of input",
        "TOKEN=$TOKEN terraform plan",
        'secret_name = "db"',
        "https://example.com:8443/a@b",
    ],
)
def test_references_and_prose_are_left(text):
    assert masked(text) == text


@pytest.mark.parametrize("piece", [BEGIN, "token ", "://a:", "eyJ", 'variable "token" {', "a"])
def test_repetition_does_not_make_it_slow(piece):
    assert laps(lambda: masked(piece * (300_000 // len(piece)))) < 40
