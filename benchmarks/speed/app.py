"""The clinic app on a warm server: a take's report, a page during an analysis, and a long list of people."""

import sys
import time
from pathlib import Path
from statistics import median
from threading import Thread

import numpy as np
from common import header, manifest, row, scratch

from hearwhy.audio.decode import read_audio
from hearwhy.audio.resample import resample

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from clinic_app import running

phrases = (read_audio(Path(each["file"]), rate=16_000) for each in manifest("svd"))


def take(seconds):
    """Real speech, at the rate at which a browser records."""
    parts = [next(phrases) for _ in range(seconds)]
    return resample(parts[0].with_samples(np.concatenate([each.samples for each in parts])).crop(0, seconds), 48_000)


def seconds_for(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def until_report(number, audio):
    visit = app.visit(f"P{number}")
    return seconds_for(
        lambda: (app.upload(visit, audio, "speech"), app.client.get(f"{visit}/findings").raise_for_status())
    )


header("In the app", "Seconds")
with running(scratch()) as app:
    row("From a 10 s take's upload to its report", median([until_report(number, take(10)) for number in range(6)][1:]))
    busy, waits = Thread(target=until_report, args=(6, take(60))), []
    busy.start()
    while busy.is_alive():
        waits.append(seconds_for(lambda: app.client.get("").raise_for_status()))
        time.sleep(0.05)
    row("The slowest page while 60 s are analysed", max(waits))
    for number in range(1000):
        app.new("people", code=f"person-{number}")
    row("The list of 1,000 people", median(seconds_for(lambda: app.client.get("")) for _ in range(5)))
