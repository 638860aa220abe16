"""Runs a command in a network namespace that has only loopback.

    isolate.py FD PORT COMMAND...

It first listens on PORT in there, and sends the listening socket out through the Unix socket FD.
A server outside can then answer the command, which reaches nothing else.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def leave_the_network():
    user, group = os.getuid(), os.getgid()
    # Anybody but root needs a user namespace to own the new network, and stays who they are in it.
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | (CLONE_NEWUSER if user else 0)):
        sys.exit(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


if __name__ == "__main__":
    channel, port, *command = sys.argv[1:]
    leave_the_network()
    with socket.socket(fileno=int(channel)) as outside:
        listener = socket.create_server(("127.0.0.1", int(port)))
        socket.send_fds(outside, [b"."], [listener.fileno()])
    os.execv(command[0], command)
