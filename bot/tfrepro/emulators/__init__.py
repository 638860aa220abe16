"""Servers that run beside Terraform in the sandbox, in place of a cloud or a cluster.

An API that only has to give back what it was sent needs a profile in `store/profiles/`, and no
code. To add any other emulator:

1. Make a folder here, and name it in `choice`.
2. Give its `__init__.py` a `DECLARATION`: the providers that it serves, their placeholder
   variables, and how to fetch it. Fetching gives an `Emulator`, which is started once, reset
   before each run and asked for gaps after it. `own_errors` names errors that only it causes.
3. Put what runs in the sandbox in its `programs/`, as `.py`, `.sh` or `.jq` files. `bin/NAME.sh`
   becomes the command `NAME`, once `bin` is in the emulator's `PATH`.
4. If it is a backend or has a client program, tell the rules of it in `model/services.py`.

An emulator of an HTTPS service only names a `Site`, which is host names and a function that
answers. All sites share `proxy`, which forwards nothing. `tests/emulators/echo/` is a whole small
example, and `kubernetes/` runs servers of its own.
"""
