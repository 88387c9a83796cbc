"""The clinic app's server: who may ask, and what survives."""

import json
import re
import socket
import stat
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import numpy as np
import psutil
import pytest
from clinic_app import running
from PIL import Image
from support import phrase

import hearwhy
from hearwhy.audio.augment import add_noise
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.audio.simulate_tasks import Pace, cry, ddk_train
from hearwhy.data.textgrid import read_textgrid
from hearwhy.web.guard import LARGEST_UPLOAD


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("app") / "data"


@pytest.fixture(scope="module")
def app(data):
    with running(data) as started:
        yield started


def raw(app, request):
    """Sent as it is written, to the app under test."""
    place = urlsplit(app.address)
    connection = socket.create_connection((place.hostname, place.port))
    connection.sendall(request.format(root=place.path, host=place.netloc).encode())
    return connection


def syllables(rate=5):
    return ddk_train(Voice(), "pa", Pace(rate, 15))[0]


def counts(app, visit):
    return [each["ddk_syllables"] for each in app.rows(f"{visit}/measures.csv")]


def test_only_its_own_pages_may_ask(app):
    app.visit("SECRET-CODE")
    base = app.address.rsplit("/", 2)[0]
    refused = [
        app.client.get(f"{base}/"),
        app.client.get(f"{base}/wrong/"),
        app.client.get("", headers={"Host": "clinic.example"}),
        app.client.get("", headers={"Origin": "http://clinic.example"}),
        app.client.post("people", json={"code": "X"}, headers={"Origin": "null"}),
    ]
    assert [each.status_code for each in refused] == [403] * 5 and not any("SECRET" in each.text for each in refused)
    allowed = app.client.get("")
    assert "SECRET-CODE" in allowed.text and "script-src 'self';" in allowed.headers["content-security-policy"]
    assert urlsplit(app.address).hostname == "127.0.0.1"


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
def test_the_data_is_its_owners_alone(app, data):
    assert stat.S_IMODE(data.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    "path", ["static/../server.py", "static/%2e%2e/server.py", "people/..%2f..%2flock", "people/../lock"]
)
def test_a_path_trick_finds_nothing(app, path):
    with raw(app, f"GET {{root}}{path} HTTP/1.1\r\nHost: {{host}}\r\n\r\n") as connection:
        assert b" 404 " in connection.recv(100)


def test_a_file_name_never_becomes_a_path(app, data):
    take = app.upload(app.visit("../../up"), phrase(), "speech", name="../../../out.wav").json()
    assert [each.name for each in data.parent.rglob("*.wav") if take["id"] in each.name] == [f"{take['id']}.wav"]
    assert not list(data.parent.rglob("out.wav")) and [each.name for each in data.parent.iterdir()] == ["data"]


def test_bad_input_is_told_and_nothing_is_kept(app):
    visit = app.visit("BAD")
    not_audio = app.client.post(f"{visit}/takes", params={"task": "vowel", "name": "a.txt"}, content=b"hello")
    assert (
        not_audio.status_code == 422
        and "not audio" in not_audio.text
        and "None yet" in app.client.get(f"{visit}/list").text
    )
    assert app.client.post("people", json={"code": "A", "age": 300}).text == "The age must be 125 or less."
    assert app.client.post("people", json={"code": " "}).text == "Give the code."
    assert "already" in app.client.post("people", json={"code": "bad "}).text
    assert "no picture" in app.client.post("pictures", params={"word": "cat"}, content=b"<svg/>").text
    path = urlsplit(visit).path
    with raw(
        app, f"POST {path}/takes?task=pa HTTP/1.1\r\nHost: {{host}}\r\nContent-Length: {LARGEST_UPLOAD + 1}\r\n\r\n"
    ) as sent:
        assert b" 413 " in sent.recv(100)


def test_each_take_gets_its_verdict(app):
    visit, sound = app.visit("VERDICTS"), phrase(rate=48_000)
    takes = {
        (): sound,
        ("clipping",): sound.with_samples((sound.samples * 8).clip(-1, 1)),
        ("quiet",): sound.with_samples(sound.samples / 100),
        ("noise",): add_noise(sound.with_samples(np.pad(sound.samples, 24_000)), np.random.default_rng(0), snr_db=6),
        ("no-speech",): sound.with_samples(sound.samples * 0),
    }
    for problems, audio in takes.items():
        assert set(app.upload(visit, audio, "speech").json()["problems"]) - {"bandwidth"} == set(problems)


def test_twenty_uploads_at_once_all_finish(app):
    visit = app.visit("MANY")
    with ThreadPoolExecutor(20) as pool:
        sent = list(pool.map(lambda seed: app.upload(visit, vowel(Voice(), 0.6, seed=seed).audio), range(20)))
    assert [each.status_code for each in sent] == [200] * 20
    assert len(app.client.get(f"{visit}/measures.csv").text.splitlines()) == 21


def test_export_holds_everything_and_delete_leaves_nothing(app, data):
    visit = app.visit("LEAVING")
    person, take = visit.rpartition("/visits")[0], app.upload(visit, phrase(), "speech").json()["id"]
    app.client.get(f"{visit}/findings").raise_for_status()
    names = {
        name.rpartition("/")[2]
        for name in zipfile.ZipFile(BytesIO(app.client.get(f"{person}/export").content)).namelist()
    }
    assert {"01-speech.wav", "01-speech.json", "findings.json"} < names
    assert app.client.get(f"{visit}/takes/{take}/listen").content.startswith(b"fLaC")
    app.client.delete(person).raise_for_status()
    left = [each for each in data.rglob("*") if each.is_file()]
    assert not any(take in each.name or b"LEAVING" in each.read_bytes() for each in left)
    assert app.client.get(visit).status_code == 404


def test_a_killed_server_loses_no_saved_take(tmp_path):
    with running(tmp_path / "data") as first:
        visit = first.visit()
        saved = [first.upload(visit, vowel(Voice(), 8, seed=seed).audio).json()["id"] for seed in range(2)]
        headers = "HTTP/1.1\r\nHost: {host}\r\n"
        with (
            raw(first, f"GET {urlsplit(visit).path}/findings {headers}\r\n"),
            raw(first, f"POST {urlsplit(visit).path}/takes?task=pa {headers}Content-Length: 9999999\r\n\r\nRIFF"),
        ):
            first.client.get("")
            helpers = psutil.Process(first.process.pid).children()
            first.process.kill()
            assert helpers and not psutil.wait_procs(helpers, timeout=30)[1]
            first.process.wait()
        with pytest.raises(httpx.TransportError):
            first.client.get("")
    with running(tmp_path / "data") as second:
        listed = second.client.get(visit.replace(first.address, "") + "/list").text
        assert all(each in listed for each in saved) and listed.count("/sound") == 2
        assert "Mean of 2 takes" in second.client.get(visit.replace(first.address, "") + "/findings").text
    assert not list((tmp_path / "data" / ".unfinished").iterdir())


def test_other_options_for_a_running_app_and_a_foreign_folder_are_refused(app, data, run, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for folder, cause in ((data, "already running"), (tmp_path, "holds other files")):
        status, _, error = run("serve", "--data", folder, "--no-browser", "--model", tmp_path)
        assert status == 2 and cause in error


def test_one_damaged_record_hides_nobody_else(app, data):
    app.visit("WHOLE")
    (data / "people" / f"{'a' * 16}.json").write_text("{")
    (data / "people" / f"{'b' * 16}.json").write_text(json.dumps({"format": 99}))
    listed = app.client.get("").text
    assert "WHOLE" in listed and "is damaged" in listed and "later hearwhy" in listed


def test_a_take_is_judged_anew_for_another_task_and_can_be_put_back(app):
    visit = app.visit("RETASKED", sex="m", age=45, language="en")
    take = app.upload(visit, vowel(Voice(), 2).audio, "pataka").json()
    assert "wrong-task" in take["problems"] and "It sounds like one held sound" in take["advice"]
    assert "Count it anyway" in app.client.get(f"{visit}/findings").text
    app.edit(f"{visit}/takes/{take['id']}", "count", counts=True)
    assert "Put back, and counted" in app.client.get(f"{visit}/findings").text
    app.edit(f"{visit}/takes/{take['id']}", "describe", task="vowel")
    listed = app.client.get(f"{visit}/list").text
    assert "wrong-task" not in listed and "counted anyway" not in listed


def test_a_span_that_leaves_nothing_can_be_put_back(app):
    visit = app.visit("ALL-OUT")
    take = app.take(visit, syllables(), "pa")
    app.edit(take, "leave-out", span=[0, 99])
    assert "Put back 0.0 to 99.0 s" in app.text(f"{visit}/findings") and "cannot be measured" in app.text(
        f"{visit}/list"
    )
    app.edit(take, "put-back", span=[0, 99])
    assert counts(app, visit) == ["15"] and "A good take" in app.text(f"{visit}/list")
    assert "This take ends at" in app.edit(take, "leave-out", span=[50, 60]).text
    assert app.edit(take, "leave-out", span=[2, 1]).text == "A span must end after it starts."


def test_the_trials_of_one_file_can_be_named_and_corrected_one_by_one(app):
    visit = app.visit("TRIALS")
    one = syllables()
    take = app.take(visit, one.with_samples(np.tile(np.pad(one.samples, (0, 24_000)), 2)), "ddk")
    assert "no DDK trial 'to'" in app.edit(take, "describe", task="ddk", text="pa, to").text
    app.edit(take, "describe", task="ddk", text="pa, ta")
    app.edit(take, "syllables", removed=[[0.8, 2.5]])
    found = [(each["task"], each["ddk_syllables"], each["segmenter"]) for each in app.rows(f"{visit}/measures.csv")]
    assert found == [("pa", "7", "corrected"), ("ta", "15", "signal")]


def test_a_date_can_be_changed_but_not_to_one_that_cannot_be(app):
    visit = app.visit("DATES")
    for date in ("0026-01-05", "2972-01-05"):
        assert "up to today" in app.client.post(visit, json={"date": date}).text
        assert app.client.post(visit.rpartition("/")[0], json={"date": date}).status_code == 422
    app.client.post(visit, json={"note": "kept"})
    app.client.post(visit, json={"date": "2026-01-05"})
    assert "DATES, 2026-01-05" in (page := app.text(f"{visit}/report")) and "kept</textarea>" in page


def test_two_visits_of_one_day_keep_their_own_values(app):
    person = app.new("people", code="TWICE")
    for rate in (4, 7):
        visit = app.new(f"{person}/visits", date="2026-01-05")
        app.take(visit, syllables(rate), "pa")
    rates = [each for each in app.rows(f"{person}/progress.csv") if each["measure"] == "ddk_rate_per_s"]
    assert [(each["visit"], round(float(each["value"]))) for each in rates] == [("1", 4), ("2", 7)]
    assert "2026-01-05 (2)" in app.text(f"{person}/trend") and "Since 2026-01-05" in app.text(f"{visit}/findings")


def test_a_lost_or_damaged_take_is_told_and_counts_again_once_restored(app, data):
    visit = app.visit("RESTORED")
    person = visit.rpartition("/visits")[0]
    app.take(visit, syllables(4), "pa")
    name = app.take(visit, syllables(6), "pa").rpartition("/")[2]
    record, sound = (next(data.rglob(name + suffix)) for suffix in (".json", ".wav"))
    whole = {each: each.read_bytes() for each in (record, sound)}
    before = app.text(f"{person}/progress.csv")
    for harms in (
        {record: b"{"},
        {record: b'{"format": 99}'},
        {record: None},
        {sound: None},
        {sound: whole[sound][:5000]},
        {record: None, sound: None},
    ):
        for path, content in harms.items():
            path.write_bytes(content) if content else path.unlink()
        assert all("is not counted" in app.text(each) for each in (f"{visit}/findings", f"{person}/trend"))
        assert app.text(f"{person}/progress.csv") != before
        for path, content in whole.items():
            path.write_bytes(content)
        assert app.text(f"{person}/progress.csv") == before and "not counted" not in app.text(f"{person}/trend")


def test_advice_on_channels_is_true_and_can_be_followed(app):
    visit = app.visit("CHANNELS")
    mono = app.take(visit, syllables(), "pa", channel=2)
    voice = syllables(4).samples
    both = np.stack([np.random.default_rng(0).normal(0, 0.05, len(voice)), voice], axis=1)
    stereo = app.take(visit, SimpleNamespace(samples=both, rate=16_000), "pa")
    report = app.text(f"{visit}/findings")
    assert "It has no channel 2" in report and report.count("different signals") == 1 and "--channel" not in report
    app.edit(mono, "describe", task="pa")
    app.edit(stereo, "describe", task="pa", channel=2)
    assert counts(app, visit) == ["15", "15"]


def test_deleting_somebody_disturbs_no_other_request(app):
    visit, doomed = app.visit("STAYS"), app.visit("GOES")
    app.take(visit, syllables(5.5), "pa")
    with ThreadPoolExecutor(4) as pool:
        reports = [pool.submit(app.client.get, f"{visit}/findings") for _ in range(4)]
        path = urlsplit(doomed).path
        with raw(app, f"POST {path}/takes?task=pa HTTP/1.1\r\nHost: {{host}}\r\nContent-Length: 8\r\n\r\nRIFF") as sent:
            app.client.get("")
            app.client.delete(doomed.rpartition("/visits")[0])
            sent.sendall(b"WAVE")
            assert b" 404 " in sent.recv(100)
    assert [each.result().status_code for each in reports] == [200] * 4


def test_a_picture_of_16_bits_keeps_its_greys(app):
    Image.fromarray(np.array([[0, 128 * 257, 65_535]], dtype=np.uint16)).save(buffer := BytesIO(), "PNG")
    app.client.post("pictures", params={"word": "grey"}, content=buffer.getvalue())
    name = re.search(r"pictures/\w{16}", app.text("pictures"))[0]
    assert np.array(Image.open(BytesIO(app.client.get(name).content)).convert("L")).tolist() == [[0, 128, 255]]


@pytest.mark.parametrize(("code", "name"), [("2026/014", "2026-014.zip"), ("P.001", "P.001.zip")])
def test_an_export_is_named_by_all_of_the_code(app, code, name):
    assert app.client.get(app.new("people", code=code) + "/export").headers["content-disposition"].endswith(f"'{name}")


def test_an_archive_can_be_read_measured_and_imported(app, tmp_path):
    person = app.new("people", code="MOVING", sex="f", age=60, language="en")
    visit = app.new(f"{person}/visits", date="2026-01-05", protocol="motor-speech")
    take = app.take(visit, syllables(), "pa")
    app.edit(take, "leave-out", span=[1.2, 1.7])
    app.edit(take, "syllables", removed=[[2.3, 2.7]])
    app.take(visit, cry(450, ["rising", "falling"])[0], "cry")
    app.client.post(f"{visit}/ratings", json={"intelligibility": 80})
    rows = app.rows(f"{visit}/measures.csv")
    packed = app.client.get(f"{person}/export").content
    zipfile.ZipFile(BytesIO(packed)).extractall(tmp_path)
    links = re.findall(r'<a href="(.*?)"', (tmp_path / "index.html").read_text("utf-8"))
    assert "MOVING/2026-01-05/report.html" in links and all((tmp_path / each).is_file() for each in links)
    assert read_textgrid(tmp_path / "MOVING/2026-01-05/02-cry.TextGrid")["expirations"].spans
    assert read_textgrid(tmp_path / "MOVING/2026-01-05/01-pa.TextGrid")["clinicians"].spans[0].start == 1.2
    measured = hearwhy.measure(tmp_path / "manifest.csv")[0].values
    assert measured["ddk_syllables"] == int(rows[0]["ddk_syllables"]) < 13
    assert measured["ddk_rate_per_s"] == pytest.approx(float(rows[0]["ddk_rate_per_s"]), abs=0.001)

    assert "MOVING already" in app.client.post("archives", content=packed).text
    app.client.delete(person)
    for broken in (b"hello", packed[:-200]):
        assert "no archive" in app.client.post("archives", content=broken).text
    assert "MOVING" not in app.text("")
    imported = app.client.post("archives", content=packed).json()["go"].split("/", 2)[2]
    visit = f"{imported}/visits/{visit.rpartition('/')[2]}"
    assert app.rows(f"{visit}/measures.csv") == rows
    assert "intelligibility 80" in (report := app.text(f"{visit}/findings")) and "Undo removing a syllable" in report
