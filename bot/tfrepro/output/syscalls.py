"""Reads what `strace -f -Y -y` logs: the paths and addresses that each process reached for."""

import codecs
import posixpath
import re
from collections.abc import Iterator

from tfrepro.model.observation import Access, Actor

# 12<grep> openat(AT_FDCWD</scratch/work>, "status.txt", O_RDONLY) = -1 ENOENT (No such file)
_PROCESS = r"(?P<pid>\d+)<(?P<name>[^>]*)>"
_OUTCOME = r"(?:-1 (?P<error>E[A-Z]+)|\d)"
_CALL = re.compile(rf"{_PROCESS} +(?P<call>\w+)\((?P<arguments>.*)\) += {_OUTCOME}")
_STRING = r'"((?:[^"\\]|\\.)*+)"'
# A relative path may follow the folder that it starts from.
_PATH = re.compile(rf"(?:(AT_FDCWD|\d+)<([^>]*)>, )?{_STRING}")
_ADDRESS = re.compile(r'port=htons\((\d+)\).*?"([^"]+)"')
_WRITES = re.compile(r"mkdir|mknod|rename|link|symlink|creat|f?ch(?:mod|own)|lchown|utime|truncate")
_NAME_TWO_PATHS = ("rename", "link", "symlink")
_ONLY_REMOVE = ("unlink", "rmdir")


def _unescaped(text: str) -> str:
    return codecs.decode(text, "unicode_escape").encode("latin-1").decode(errors="replace")


def _actor(process: str) -> Actor:
    """The kernel keeps 15 characters of a name."""
    if process in ("terraform", "tofu"):
        return "terraform"
    return "provider" if process == "terraform-provi" else "program"


def _on_a_path(found: re.Match[str], target: str) -> Access:
    call, arguments = found["call"], found["arguments"]
    access = Access(actor=_actor(found["name"]), target=target, error=found["error"] or "")
    if call.startswith("execve"):
        words = map(_unescaped, re.findall(_STRING, arguments)[1:])
        return access.replace(kind="run", arguments=tuple(words))
    flags = arguments.rpartition('"')[2]
    if _WRITES.match(call) or re.search("O_WRONLY|O_RDWR|O_CREAT", flags):
        return access.replace(kind="write", appends="O_APPEND" in flags)
    if call == "chdir":
        return access.replace(kind="enter")
    return access.replace(kind="list") if "O_DIRECTORY" in flags else access


def _accesses(log: str, start: str) -> Iterator[Access]:
    folders: dict[str, str] = {}
    latest = start

    def resolved(pid: str, folder: str, path: str) -> str:
        # Older calls do not name their folder. A new process is still in its parent's.
        base = _unescaped(folder) or folders.get(pid, latest)
        return posixpath.normpath(posixpath.join(base, _unescaped(path)))

    for found in filter(None, map(_CALL.match, log.splitlines())):
        call, arguments = found["call"], found["arguments"]
        if call == "connect":
            if address := _ADDRESS.search(arguments):
                target, error = f"{address[2]}:{address[1]}", found["error"] or ""
                yield Access(
                    actor=_actor(found["name"]), kind="connect", target=target, error=error
                )
            continue
        paths = _PATH.findall(arguments)
        # `getcwd` only answers with a path.
        if not paths or call == "getcwd":
            continue
        # Taking away what is not there changes nothing.
        if call.startswith((*_ONLY_REMOVE, *_NAME_TWO_PATHS)) and not found["error"]:
            target = resolved(found["pid"], *paths[0][1:])
            yield Access(actor=_actor(found["name"]), kind="remove", target=target)
        if call.startswith(_ONLY_REMOVE):
            continue
        descriptor, folder, path = paths[-1 if call.startswith(_NAME_TWO_PATHS) else 0]
        if descriptor == "AT_FDCWD":
            latest = folders[found["pid"]] = _unescaped(folder)
        target = resolved(found["pid"], folder, path)
        if call == "chdir" and not found["error"]:
            latest = folders[found["pid"]] = target
        if path:
            yield _on_a_path(found, target)


def accesses_in(log: bytes, start: str) -> tuple[Access, ...]:
    """Each access once. `start` is the folder that the first process began in."""
    return tuple(dict.fromkeys(_accesses(log.decode("ascii", errors="ignore"), start)))
