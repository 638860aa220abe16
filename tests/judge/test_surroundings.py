"""From the lines of `strace` to what a run lacked."""

import pytest

from tests.support.building import local_exec, repro_of
from tests.support.evidence import SMALLEST, hit_of, report, value
from tfrepro.judge.evidence.surroundings import Trace
from tfrepro.lab.evidence import Probe, causes_of
from tfrepro.output.syscalls import accesses_in

MISSING = "-1 ENOENT (No such file or directory)"


def opened(path, flags="O_RDONLY", outcome=MISSING, by="sh"):
    return f'7<{by}> openat(AT_FDCWD</scratch/work>, "{path}", {flags}) = {outcome}'


def looked(path, outcome=MISSING):
    return f'7<sh> stat("{path}", 0x7ffc) = {outcome}'


def ran(*words):
    quoted = ", ".join(f'"{word}"' for word in words)
    return f'7<sh> execve("/bin/{words[0]}", [{quoted}], 0x55 /* 9 vars */) = 0'


def trace_of(command, *lines, emulated=False):
    accesses = accesses_in("\n".join(lines).encode(), "/scratch/work")
    return Trace(repro_of(local_exec(command), "apply"), accesses, emulated=emulated)


REFUSED = (
    "7<bash> connect(3<socket:[9]>, {sa_family=AF_INET, sin_port=htons(80), "
    'sin_addr=inet_addr("127.0.0.1")}, 16) = -1 ECONNREFUSED (Connection refused)'
)


@pytest.mark.parametrize(
    ("command", "lines", "kind", "name"),
    [
        ("grep -q ready status.txt", [opened("status.txt")], "path", "status.txt"),
        ("cat $(echo prod).yaml", [opened("prod.yaml")], "path", "prod.yaml"),
        ("cat terraform.tfvars", [opened("terraform.tfvars")], "path", "terraform.tfvars"),
        ("cat café.txt", [opened(r"caf\303\251.txt")], "path", "café.txt"),
        ("echo > logs/a", [opened("logs/a", "O_WRONLY|O_CREAT")], "path", "logs"),
        ("cd a; cat b", ['7<sh> chdir("a") = 0', looked("b")], "path", "a/b"),
        ("cat ~/.ssh/id.pub", [opened("/scratch/home/.ssh/id.pub")], "path", "~/.ssh/id.pub"),
        ("cat ../shared.env", [opened("../shared.env")], "path", "../shared.env"),
        ("mkdir /srv/app", [f'7<mkdir> mkdir("/srv/app", 0777) = {MISSING}'], "path", "/srv/app"),
        ("grep db /etc/hosts", [opened("/etc/hosts", outcome="3")], "path", "/etc/hosts"),
        ("ls | wc -l", [opened(".", "O_RDONLY|O_DIRECTORY", "3")], "path", "./"),
        ("pg_isready || exit 1", [looked("/bin/pg_isready")], "program", "pg_isready"),
        ("test $(whoami) = ci", [ran("whoami")], "program", "whoami"),
        (": </dev/tcp/localhost/80", [REFUSED], "host", "127.0.0.1:80"),
        ("test -t 0", [ran("sh", "-c", "test -t 0")], "program", "test -t 0"),
        ("test $STAGE", [ran("sh", "-c", "test $STAGE")], "variable", "STAGE"),
        ("test ${STAGE:-a} = b", [ran("sh", "-c", "test ${STAGE:-a} = b")], "variable", "STAGE"),
        ("test $(date +%F) = 2024-02-29", [ran("date", "+%F")], "clock", "date"),
    ],
)
def test_the_trace_names_what_was_lacking(command, lines, kind, name):
    assert [lack[:2] for lack in trace_of(command, *lines).lacks()] == [(kind, name)]


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("grep a", [looked("/tfrepro/stage-1/bin/grep"), looked("/bin/grep", "0"), ran("grep")]),
        ("test -f a || touch a", [looked("a"), opened("a", "O_WRONLY|O_CREAT", "3")]),
        ("rm -f old", [f'7<rm> unlinkat(AT_FDCWD</scratch/work>, "old", 0) = {MISSING}']),
        ("echo tls", [opened("/usr/lib/tls"), opened("/etc/localtime")]),
        ("terraform plan", [opened("terraform.tfvars", by="terraform")]),
        ("echo >/dev/null", [opened("/dev/null", "O_WRONLY|O_CREAT", "3")]),
        ("A=1; echo $A $RANDOM", [ran("sh", "-c", "A=1; echo $A $RANDOM")]),
    ],
)
def test_what_any_machine_lacks_is_no_lack(command, lines):
    assert not trace_of(command, *lines).lacks()


def test_an_emulator_stands_in_for_a_providers_own_settings():
    line = opened("/scratch/home/.aws/config", by="terraform-provi")
    assert trace_of("~/.aws/config", line).lacks()
    assert not trace_of("~/.aws/config", line, emulated=True).lacks()


@pytest.mark.parametrize(
    ("command", "waits"),
    [
        ("sleep 600 && echo", True),
        ("sleep 5m", True),
        ("sleep 600 & echo", False),
        ("sleep 1", False),
    ],
)
def test_a_long_sleep_is_no_hang(command, waits):
    assert bool(trace_of(command, ran("sh", "-c", command)).waits()) == waits


class Untraceable:
    def probe(self, repro):
        return Probe(hit=True)

    def trace(self, repro):
        return None


@pytest.mark.parametrize(
    ("config", "line", "kinds"),
    [
        ('output "has" { value = fileexists("a") }', "has = false", ["untraced"]),
        (SMALLEST, "least = 9", []),
    ],
)
def test_with_no_trace_only_what_terraform_computes_alone_counts(config, line, kinds):
    hit, parsed_report = hit_of(report(config, value(line)), f"Outputs:\n\n{line}")
    causes = causes_of(hit, parsed_report, Untraceable(), chosen=False, emulated=False)
    assert [cause.kind for cause in causes] == kinds
