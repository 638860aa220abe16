"""What a traced run reached for, which the reporter's machine has and the sandbox has not."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfrepro.judge.evidence.cause import Cause, Kind
from tfrepro.judge.evidence.shell import script_of
from tfrepro.judge.phrases import contains, words
from tfrepro.model.observation import Access, Actor
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Outside, Shell

_WORK, _HOME = "/scratch/work/", "/scratch/home/"
# Every run looks for Terraform's own files, and for libraries. Devices are alike everywhere.
_TERRAFORMS_OWN = r"/\.terraform|/terraform\.(?:d|tf\w+)\b|\.tfstate|/\.tofurc|/(?:open)?tofu/"
_LIBRARIES = r"^/(?:usr/)?lib|^/etc/ld\.|^/tfrepro/|^/proc/self|^/opt/(?:python|programs|awscli)"
_DEVICES = r"^/dev/(?:null|std|u?random|zero|fd)"
_ROUTINE = re.compile("|".join((_TERRAFORMS_OWN, _LIBRARIES, _DEVICES)))
# A script may clear away what Terraform makes. The rest of those files are the reporter's.
_MADE = r"/\.terraform(?:$|/|\.lock)|\.tfstate"
_ROUTINE_FOR_A_PROGRAM = re.compile("|".join((_MADE, _LIBRARIES, _DEVICES)))
_A_PROGRAM = re.compile(r"/(?!scratch/|tmp/)(?:.*/)?s?bin/[^/]+")
_WRITTEN_PATH = re.compile(r"(?<![\w.}/:-])(?:/[\w.@-]+)+")
# These work here, and tell about another machine than the reporter's.
_DESCRIBE_THE_MACHINE = re.compile(
    r"arch|df|groups|hostid|hostname|id|logname|nproc|printenv|tty|uname|uptime|users|who|whoami"
)
# No system call on a path shows these: a terminal, the folder's name, the time zone, jq's `env`.
_ASKS_THE_MACHINE = re.compile(
    r"(?:test|\[) +(?:! +)?-t +\d|\bpwd *\||basename +\W*(?:PWD|pwd)|\bdate\b[^|;\n]*%[ZzaAuwH]\b"
    r"|\bjq\b[^;\n]*(?:(?<![.\w])env\.|\$ENV)"
)
_SET_BY_THE_SHELL = re.compile(r"PWD|OLDPWD|RANDOM|PPID|SECONDS|LINENO|IFS|PIPESTATUS|BASH_\w+|_")
_DATE = re.compile(r"\b20\d\d-?[01]\d-?[0-3]\d")
# `sleep 300`, on a line that sends nothing to the background.
_LONG_SLEEP = re.compile(r"(?m)\bsleep +(?:\d{3,}|[2-9]\d|\d+[mhd])\b(?!.*(?<![&>])&(?![&>]))")


class Lack(NamedTuple):
    kind: Kind
    name: str
    actor: Actor = "program"
    # A file of the repro that would stand in for it. Empty if none can.
    stand_in: str = ""

    @property
    def cause(self) -> Cause:
        if self.kind == "clock":
            return Cause("clock", f"the time, by way of `{self.name}`", "a version with no timing")
        thing = f"the {self.kind} `{self.name}`"
        return Cause(
            self.kind,
            f"{thing}, which is not here as it is on the reporter's machine",
            f"a version that does without {thing}, or includes it",
        )


class Trace:
    """Programs look for much that nobody has. So a path counts only if the repro names it."""

    def __init__(self, repro: Repro, accesses: Sequence[Access], *, emulated: bool) -> None:
        self._repro = repro
        self._accesses = accesses
        self._emulated = emulated
        running = [s for s in repro.steps if isinstance(s, Command | Shell | Outside)]
        steps = (f"{step} {step.directory} {step.env}" for step in running)
        self._text = "\n".join((*(text for _, text in repro.every_file()), *steps))
        self._words = set(words(self._text))
        self._written_paths = set(_WRITTEN_PATH.findall(self._text))
        self._files = {_WORK + path for path, _ in repro.every_file()}
        # What the run had at any time is its own.
        self._had = {access.target for access in accesses if not access.error} | self._files
        self._made = {a.target for a in accesses if a.kind == "write" and not a.error}

    def lacks(self) -> list[Lack]:
        found = (*filter(None, map(self._lack_in, self._accesses)), *self._of_scripts())
        return list(dict.fromkeys(found))

    def _lack_in(self, access: Access) -> Lack | None:
        target = access.target
        if access.kind == "connect":
            is_served = self._emulated and (
                access.actor != "program" or access.error in ("", "EINPROGRESS")
            )
            return None if is_served else Lack("host", target, access.actor)
        if _A_PROGRAM.fullmatch(target):
            return self._program(access)
        if (_ROUTINE_FOR_A_PROGRAM if access.actor == "program" else _ROUTINE).search(target):
            return None
        if f"{target}/".startswith(_WORK):
            return self._in_the_folder(access)
        # An emulator replaces a provider's own settings and logins.
        if self._emulated and access.actor == "provider":
            return None
        return self._outside(access)

    def _program(self, access: Access) -> Lack | None:
        name = posixpath.basename(access.target)
        if access.kind == "run" and not access.error:
            if name == "date" and _DATE.search(self._text):
                return Lack("clock", name)
            lists_variables = access.arguments == ("env",)
            if not (_DESCRIBE_THE_MACHINE.fullmatch(name) or lists_variables):
                return None
        elif access.target not in self._written_paths:
            # A search along PATH misses before it finds.
            found = (path for path in self._had if _A_PROGRAM.fullmatch(path))
            if name in map(posixpath.basename, found):
                return None
        elif not access.error:
            return None
        return Lack("program", name) if contains(self._text, name) else None

    def _names(self, path: str) -> bool:
        """A computed name, such as `${var.stage}.yaml`, is known by any one of its words."""
        return not self._words.isdisjoint(words(posixpath.basename(path)))

    def _in_the_folder(self, access: Access) -> Lack | None:
        path = posixpath.relpath(access.target, _WORK)
        if access.kind == "list" and access.actor == "program" and not access.error:
            # The reporter's folder holds more than they pasted. A step only shows what is there.
            has_script = any(isinstance(step, Shell) for step in self._repro.steps)
            return None if has_script or access.target in self._made else Lack("path", f"{path}/")
        if access.kind == "run" and access.error == "EACCES":
            # A paste does not show that a file may be run.
            return None if access.target in self._made else Lack("path", path)
        if access.error != "ENOENT" or access.target in self._had:
            return None
        if access.kind == "write":
            # It is the folder that is missing.
            path = posixpath.dirname(path) or path
        is_folder = access.kind in ("write", "list", "enter")
        stand_in = f"{path}/stand-in" if is_folder else path
        is_named = self._names(path) or access.kind == "write"
        return Lack("path", path, access.actor, stand_in) if is_named else None

    def _outside(self, access: Access) -> Lack | None:
        target = access.target
        if target.startswith(("/scratch/", "/tmp/")) or target in ("/scratch", "/tmp"):
            is_missing = access.error == "ENOENT" and target not in self._had
            is_reached = not target.startswith(_HOME) or re.search(r"~/|HOME", self._text)
            name = target.replace(_HOME, "~/").replace("/scratch/", "../")
            counts = is_missing and is_reached and self._names(target)
            return Lack("path", name, access.actor) if counts else None
        is_refused = access.kind == "write" and access.error in ("EROFS", "EACCES", "ENOENT")
        is_below = any(target.startswith(f"{path}/") for path in self._written_paths)
        is_named = target in self._written_paths or (is_below and self._names(target))
        return Lack("path", target, access.actor) if is_refused or is_named else None

    def _scripts(self) -> Iterator[str]:
        """What the shells were given to run, as Terraform had computed it."""
        files = dict(self._repro.every_file())
        for access in (one for one in self._accesses if one.kind == "run"):
            name, *arguments = access.arguments or ("",)
            is_shell = posixpath.basename(name) in ("sh", "bash", "dash")
            if is_shell and re.fullmatch(r"-\w*c", "".join(arguments[-2:-1])):
                yield arguments[-1]
        read = {one.target for one in self._accesses if one.actor == "program" and not one.error}
        for path, text in files.items():
            if _WORK + path in read and (path.endswith(".sh") or re.match(r"#!.*sh\b", text)):
                yield text

    def _of_scripts(self) -> Iterator[Lack]:
        """No system call tells that a variable was read."""
        for script in self._scripts():
            yield from (Lack("program", found) for found in _ASKS_THE_MACHINE.findall(script))
            for name in sorted(script_of(script).variables):
                # Anything but a use of it, such as `$NAME`, may set it.
                is_set = re.search(rf"(?<![$\w{{#]){re.escape(name)}\b", self._text)
                if not (is_set or _SET_BY_THE_SHELL.fullmatch(name)):
                    yield Lack("variable", name)

    def added_to(self) -> list[Lack]:
        """Files that are added to and then read. The reporter's may have held more already."""
        first: dict[str, Access] = {}
        for access in (one for one in self._accesses if one.kind == "write" and not one.error):
            first.setdefault(access.target, access)
        read = {one.target for one in self._accesses if one.kind == "read" and not one.error}
        read -= self._files
        return [
            Lack("path", target.removeprefix(_WORK).replace(_HOME, "~/"))
            for target, access in first.items()
            if access.appends and target in read and not _ROUTINE.search(target)
        ]

    def waits(self) -> list[Lack]:
        """A step that is told to wait for longer than we do has not hung."""
        sleeps = (found[0] for text in self._scripts() for found in _LONG_SLEEP.finditer(text))
        return [Lack("clock", sleep) for sleep in sleeps]
