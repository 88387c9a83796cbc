"""A headless Firefox with a fake microphone, driven through Marionette: JSON over a socket, each after its length."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager
from itertools import count, takewhile

FAKE_TONE = "media.navigator.audio.fake_frequency"
PREFERENCES = {
    "marionette.port": 0,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    FAKE_TONE: 200,
    "media.cubeb.force_mock_context": True,  # without a sound card, no AudioContext would run
    "network.dns.disabled": True,  # so that it asks nobody but the app
    "network.proxy.type": 0,
    "dom.ipc.processPrelaunch.enabled": False,
}
START_S = 90


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.numbers = count(1)
        self.receive()  # its greeting
        self.call("NewSession")

    def receive(self):
        length = b"".join(takewhile(bytes.isdigit, iter(lambda: self.stream.read(1), b"")))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, next(self.numbers), f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        assert error is None, error
        return result.get("value")

    def find(self, xpath):
        """It waits for it."""
        self.call("SetTimeouts", implicit=30_000)
        (element,) = self.call("FindElement", using="xpath", value=xpath).values()
        return element

    def click(self, xpath):
        self.call("ElementClick", id=self.find(xpath))


@contextmanager
def running_firefox(path, profile):
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    port = profile / "MarionetteActivePort"
    with subprocess.Popen([path, "--headless", "--marionette", "--no-remote", "--profile", profile]) as process:
        try:
            deadline = time.monotonic() + START_S
            while not (port.is_file() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=START_S) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
