"""What `conftest.py` promises to every test."""

import os
import sys
from contextlib import suppress
from unittest.mock import patch

import pytest

from tests.support.isolation import forget_callers_settings
from tests.support.quick import trespass
from tfrepro.settings import SETTINGS_FILE


def test_of_the_callers_settings_only_the_cache_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    theirs = ["TFREPRO_FETCH", "tfrepro_runs", "GITHUB_TOKEN", "MISTRAL_API_KEY", "GIT_DIR"]
    kept = {"PATH": "/bin", "TFREPRO_CACHE_DIR": "cache"}
    with patch.dict(os.environ, dict.fromkeys(theirs, "false") | kept, clear=True):
        forget_callers_settings()
        assert os.environ == {"PATH": "/bin", "TFREPRO_CACHE_DIR": str(tmp_path / "cache")}


def test_the_checkouts_settings_file_is_out_of_reach():
    assert not SETTINGS_FILE.exists()


@pytest.mark.parametrize(
    ("event", "arguments", "deed"),
    [
        ("socket.connect", (None, ("127.0.0.1", 80)), None),
        ("socket.connect", (None, ("192.0.2.1", 80)), "reached for 192.0.2.1"),
        ("socket.connect", (None, "engine.sock"), "connected to engine.sock"),
        ("socket.getaddrinfo", ("example.com", 443, 0, 0, 0), "reached for example.com"),
        ("subprocess.Popen", ("git", ["git", "init", "tfrepro"], None, None), None),
        ("subprocess.Popen", ("", ["/bin/bwrap", "--help"], None, None), "started bwrap"),
        ("subprocess.Popen", ("", ["python3", "-I", "-m", "pip"], None, None), "started pip"),
    ],
)
def test_a_quick_test_may_use_only_loopback_and_harmless_programs(event, arguments, deed):
    assert trespass(event, arguments) == deed


def test_a_quick_test_is_guarded(request):
    assert request.node.get_closest_marker("quick")
    guard = request.config.pluginmanager.get_plugin("quick-tests")
    # The event alone is raised, so nothing starts.
    with (
        pytest.raises(pytest.fail.Exception, match="started bwrap"),
        guard.watching(),
        suppress(pytest.fail.Exception),
    ):
        sys.audit("subprocess.Popen", "bwrap", ["bwrap"], None, None)
