"""The clinic app as a process of its own, as a clinician starts it."""

import csv
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, StringIO

import httpx
import soundfile

LOADING_MS = 120_000  # for a page that waits for a model, on a busy machine


@dataclass
class App:
    process: subprocess.Popen
    address: str
    client: httpx.Client

    def new(self, url, **fields):
        """The address of what was made."""
        return self.address + self.client.post(url, json=fields).raise_for_status().json()["go"].split("/", 2)[2]

    def visit(self, code="P1", **details):
        return self.new(self.new("people", code=code, **details) + "/visits")

    def upload(self, visit, audio, task="vowel", **about):
        soundfile.write(buffer := BytesIO(), audio.samples, audio.rate, "FLOAT", format="WAV")
        return self.client.post(f"{visit}/takes", params={"task": task, **about}, content=buffer.getvalue())

    def take(self, visit, audio, task="vowel", **about):
        """The address of the take."""
        return f"{visit}/takes/{self.upload(visit, audio, task, **about).raise_for_status().json()['id']}"

    def edit(self, take, kind, **fields):
        return self.client.post(f"{take}/edits", json={"kind": kind, **fields})

    def text(self, url):
        return self.client.get(url).raise_for_status().text

    def rows(self, url):
        return list(csv.DictReader(StringIO(self.text(url))))


@contextmanager
def running(data, *options, command=(sys.executable, "-m", "hearwhy"), port=0, browser=False, **variables):
    """`variables` are for its environment."""
    arguments = [*command, "serve", "--port", port, "--data", data, *options]
    if not browser:
        arguments.append("--no-browser")
    environment = os.environ | {name: str(each) for name, each in variables.items()}
    with subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield App(process, address, client)
        finally:
            process.terminate()
