"""Opens a local page in a real browser, which can resolve no host."""

import html
import json
import re
import shutil
import subprocess

import pytest


def browser():
    found = shutil.which("chromium") or shutil.which("google-chrome")
    return found or pytest.skip("neither chromium nor google-chrome is installed")


def visit(folder, visitor):
    """`visitor` is a page that uses `index.html` in a frame, and prints what it saw as JSON."""
    shutil.copy(visitor, folder)
    command = [
        browser(),
        "--headless",
        "--no-sandbox",
        "--allow-file-access-from-files",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--virtual-time-budget=5000",
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        (folder / visitor.name).absolute().as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search(r'id="seen">(.*?)</pre>', dom, re.S)[1]))
