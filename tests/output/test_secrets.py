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
        ('~ password = "abc" -> "def"', '~ password = "***" -> "***"'),
        ("Server=a;Password=abc;User Id=b", "Server=a;Password=***;User Id=b"),
        ("  db_pass: s3cret!\n", "  db_pass: ***\n"),
        ('name = "DB_PASSWORD"\nvalue = "abc"', 'name = "DB_PASSWORD"\nvalue = "***"'),
        ("mysql://root:p@ss@db/x", "mysql://root:***@db/x"),
    ],
)
def test_secrets_are_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "command",
    [
        "mysql -h db -P 3306 -u root -p{} shop",
        "mysqldump \\\n  -p'{}' shop",
        'command = "mariadb -p\\"{}\\" < a.sql"',
        "curl -sS -u admin:{} https://example.com",
        "curl https://example.com --user 'admin:{}'",
        "sshpass -p {} ssh -p 2222 host",
        "docker login -u me -p {} example.com",
        "echo {} | docker login --password-stdin",
        "az login --service-principal -p '{}'",
        "mongosh -u me -p {}",
        "redis-cli -h cache -a {} ping",
        "sqlcmd -U sa -P {}",
        "helm repo add a b --password {} --debug",
        'az vm create --admin-password "{}"',
        "openssl rsa -passin pass:{}",
        "aws configure set aws_secret_access_key {}",
        "PGPASSWORD={} psql",
        "CREATE USER a IDENTIFIED BY '{}';",
    ],
)
@pytest.mark.parametrize("password", ["S3cr!t-9", "sunshine"])
def test_a_password_in_a_command_is_masked(command, password):
    assert masked(command.format(password)) == command.format("***")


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
        "mysql -u root -p shop",
        "mysql -P3306 --port 3306 -p$PASSWORD",
        "mysql -e x && mkdir -pv a",
        "docker run -p 8080:80 -u 1000:1000 nginx",
        "docker login --password-stdin example.com",
        "The --password flag is ignored",
        "https://example.com:8443/a@b",
    ],
)
def test_references_and_prose_are_left(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    "piece",
    [
        BEGIN,
        "token ",
        "://a:",
        "eyJ",
        'variable "token" {',
        "a",
        "mysql ",
        "curl -u",
        "--a",
        "echo ",
        "token:1",
    ],
)
def test_repetition_does_not_make_it_slow(piece):
    assert laps(lambda: masked(piece * (300_000 // len(piece)))) < 40
