import os
import re

from werkzeug.wrappers import Request, Response

from tfrepro.emulators.proxy.programs.site import Site


class EchoSite(Site):
    hosts = re.compile(r"(?:[\w-]+\.)?echo\.test")

    def __init__(self):
        self.urls = []

    def respond(self, environ):
        self.urls.append(url := Request(environ).url)
        return Response(f"{os.environ['ECHO_GREETING']}, call {len(self.urls)} to {url}")

    def reset(self):
        self.urls.clear()

    def gaps(self):
        return [url for url in self.urls if url.endswith("/lacking")]


SITE = EchoSite()
