"""Starting and stopping the clinic app, with a script in the browser's place."""

import signal
import socket
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from clinic_app import running

from hearwhy.audio.simulate import Voice, vowel
from hearwhy.web.server import _listener


def opened(log, count):
    """The pages that the browser was given, once there are so many."""
    deadline = time.monotonic() + 30
    while len(lines := log.read_text().splitlines()) < count and time.monotonic() < deadline:
        time.sleep(0.05)
    return [Path.from_uri(each) for each in lines]


@pytest.mark.skipif(sys.platform == "win32", reason="the script needs a shell")
def test_it_opens_a_private_page_opens_again_and_stops_cleanly(tmp_path, run, monkeypatch):
    log, script, home = tmp_path / "log", tmp_path / "browser", tmp_path / "home"
    log.touch()
    home.mkdir()
    script.write_text(f'#!/bin/sh\necho "$1" >> "{log}"\n')
    script.chmod(0o700)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr("webbrowser.open", lambda address: log.write_text(f"{log.read_text()}{address}\n"))
    data = home / ".local" / "share" / "hearwhy"
    with running(data, browser=True, BROWSER=script) as app:
        (page,) = opened(log, 1)
        assert page.parent == home and not page.name.startswith(".") and stat.S_IMODE(page.stat().st_mode) == 0o600
        assert app.address in page.read_text("utf-8")
        assert "People" in app.text("") and not page.exists()

        status, output, _ = run("serve", "--data", data)
        assert status == 0 and app.address in output and app.address in opened(log, 2)[1].read_text("utf-8")

        visit = app.visit()
        app.take(visit, vowel(Voice(), 20).audio, "soft")
        with ThreadPoolExecutor(1) as pool:
            report = pool.submit(app.client.get, f"{visit}/findings")
            time.sleep(0.2)
            app.process.send_signal(signal.SIGINT)
            assert report.result().status_code == 200 or "The app was stopped" in report.result().text
        assert app.process.wait(30) == 0
    assert [each.name for each in home.iterdir()] == [".local"] and not (data / "address").exists()


def test_a_reply_is_sent_without_waiting():
    with _listener(0) as listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as served:
        assert served.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
