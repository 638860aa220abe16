"""The proxy for one run of an exported script. It writes the certificate once it listens.

Arguments: the settings that `emulators/exported.py` wrote, and where to leave the certificate.
"""

import json
import logging
import os
import socket
import sys
from pathlib import Path

from tfrepro.emulators.proxy.programs.replies import Replies, Reply
from tfrepro.emulators.proxy.programs.server import Proxy


def main(path: str, certificate: str) -> None:
    settings = json.loads(Path(path).read_text(encoding="utf-8"))
    os.environ.update(settings["variables"])
    logging.disable()
    proxy = Proxy(settings["port"], Path(certificate))
    for site in settings["sites"]:
        for port in (place for place in site["places"] if isinstance(place, int)):
            # Outside a sandbox, a port that is taken may be the real service's.
            socket.create_server(("127.0.0.1", port)).close()
        proxy.add(**site)
    proxy.reset()
    proxy.replies = Replies([Reply(**reply) for reply in settings["replies"]])
    proxy.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
