"""A clinician's whole way through the app, in Chromium with a fake microphone."""

import os
import re
from pathlib import Path

import av
import numpy as np
import pytest
from clinic_app import LOADING_MS, running
from PIL import Image
from playwright.sync_api import expect
from support import phrase, read_rows, save

import hearwhy
from hearwhy.align.espeak import say
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.audio.simulate_tasks import Pace, ddk_train

NOTE = "<img src=x onerror=document.title='hacked'></textarea><b>tired</b>"
expect.set_options(timeout=20_000)
# The least contrast of any text with the colour behind it.
CONTRAST = """() => {
  const parse = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (rgb) => rgb.slice(0, 3).map((v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, at) => sum + v * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = (e) => { const own = parse(getComputedStyle(e).backgroundColor);
    return (own[3] ?? 1) > 0.9 ? own : e.parentElement ? behind(e.parentElement) : [255, 255, 255]; };
  const hasText = (e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType == 3 && n.data.trim());
  const ratio = (e) => light(parse(getComputedStyle(e).color)) / light(behind(e));
  const ratios = [...document.querySelectorAll("body *")].filter(hasText).map(ratio);
  return Math.min(...ratios.map((r) => Math.max(r, 1 / r)));
}"""

# The tables that a phone would have to scroll sideways. Those of trends have a column for each visit, and may.
TOO_WIDE = """() => [...document.querySelectorAll(".scroll:not(:has(.trend))")]
  .filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent.slice(0, 60))"""


@pytest.fixture(scope="module")
def clinic(chromium, trained, tmp_path_factory):
    folder, held = tmp_path_factory.mktemp("clinic"), vowel(Voice(140), 6, rate=48_000).audio
    microphone = save(folder / "microphone.wav", held, subtype="PCM_16")
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    browser = chromium(*fakes, f"--use-file-for-fake-audio-capture={microphone}")
    with running(folder / "data", "--model", trained.folder) as app:
        page, problems = browser.new_page(viewport={"width": 390, "height": 1024}), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda asked: asked.url.startswith((app.address, "data:")) or problems.append(asked.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield app, page, folder / "data"
        assert not problems
    browser.close()


def m4a(path, audio):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", rate=audio.rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(audio.samples[None], format="fltp", layout="mono")
        frame.sample_rate = audio.rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def press(page, name):
    """By keyboard."""
    control = page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True))
    expect(control.first).to_be_enabled()
    page.wait_for_load_state()
    control.first.press("Enter")


def record(page, seconds, button="Record"):
    expect(page.locator("#record")).to_have_text(button)
    press(page, button)
    expect(page.locator("#record")).to_have_text("Stop")
    page.wait_for_timeout(1000 * seconds)
    assert page.locator("#level").evaluate("meter => meter.value") > -30
    press(page, "Stop")
    expect(page.locator("#verdict p")).to_be_visible()


def is_usable(page, name):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    if folder := os.environ.get("HEARWHY_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
    controls = "document.querySelectorAll('input:not([type=hidden]), select, textarea')"
    unnamed = f"[...{controls}].filter((e) => !e.labels.length && !e.ariaLabel)"
    assert not page.evaluate(f"{unnamed}.length") and page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(CONTRAST) >= 4.5 and page.inner_text("body").count("not a medical device") == 1
    assert page.evaluate(TOO_WIDE) == []


def value(page, title):
    return page.locator(".results tr", has=page.get_by_text(title, exact=True)).last.locator("td").first


def test_a_whole_visit_and_the_next(clinic, tmp_path):
    app, page, data = clinic
    page.goto(app.address)
    page.get_by_label("Code").fill("P-007")
    page.get_by_label("Sex").select_option("m")
    page.get_by_label("Age", exact=True).fill("50")
    press(page, "Add person")
    page.get_by_label("Date").fill("2026-01-05")
    press(page, "New visit")
    record(page, 2)
    train = m4a(tmp_path / "pataka.m4a", ddk_train(Voice(), "pataka", Pace(4, 12), rate=48_000)[0])
    page.locator("[type=file]").set_input_files(train)
    expect(page.locator("#drop [name=task]")).to_have_value("pataka")
    press(page, "Add this file")
    expect(page.locator(".takes li").last).to_contain_text(re.compile(r"2\. “pa-ta-ka” \(pataka.m4a\) \d\.\d s"))
    is_usable(page, "record")

    press(page, "Read the report")
    expect(value(page, "Syllables")).to_have_text("12", timeout=LOADING_MS)
    with page.expect_download() as download:
        press(page, "Export CSV")
    (recorded,) = data.rglob("*.wav")
    commands = hearwhy.measure(recorded, task="vowel")[0], hearwhy.measure(train, task="pataka")[0]
    for row, measured in zip(read_rows(download.value.path()), commands, strict=True):
        assert {name: float(row[name]) for name in measured.values} == measured.values
    assert commands[0].values["f0_mean_hz"] == pytest.approx(140, abs=2) and commands[0].values["hnr_db"] > 15

    syllables, rate = page.locator(".take[data-trial] .part"), value(page, "DDK rate").inner_text()
    syllables.first.click()
    page.wait_for_function("() => [...document.querySelectorAll('audio')].some((each) => each.played.length)")
    page.locator(".handle").first.hover()
    page.mouse.down()
    page.mouse.move(page.locator(".handle").first.bounding_box()["x"] - 25, 0)
    page.mouse.up()
    expect(value(page, "DDK rate")).not_to_have_text(rate)
    syllables.nth(5).press("Delete")
    expect(value(page, "Syllables")).to_have_text("11")
    for name, second in (("start", "0"), ("end", "1.05")):
        page.locator(f".take[data-trial] [name={name}]").fill(second)
    page.keyboard.press("Enter")
    expect(value(page, "Syllables")).to_have_text("8")
    with page.expect_download() as download:
        page.get_by_role("link", name="TextGrid").last.click()
    assert '"clinician"' in download.value.path().read_text("utf-8") and '"8"' in download.value.path().read_text(
        "utf-8"
    )

    page.locator("[name=note]").fill(NOTE)
    expect(page.locator(".chart-note")).to_contain_text(NOTE)
    page.reload()
    expect(page.locator("[name=note]")).to_have_value(NOTE)
    expect(page.locator(".results").first).to_be_visible()
    assert "hacked" not in page.title()
    is_usable(page, "report")

    press(page, "P-007")
    page.get_by_label("Date").fill("2026-02-05")
    press(page, "New visit")
    record(page, 1.5)
    expect(page.locator(".takes li")).to_have_count(1)
    press(page, "P-007")
    expect(page.get_by_role("img", name=re.compile("Mean pitch: 140 on 2026-01-05; 140 on 2026-02-05"))).to_be_visible()
    is_usable(page, "history")
    press(page, "Delete this person")
    expect(page.get_by_role("heading", name="People")).to_be_visible()
    assert not list((data / "people").iterdir())
    is_usable(page, "people")


def test_naming_keeps_its_prompt_time_and_can_be_overruled(clinic, tmp_path):
    app, page, data = clinic
    hearwhy.transcribe(say("house", "en").audio)  # the app itself never downloads the recogniser unasked
    Image.new("RGB", (300, 200), "orange").save(tmp_path / "picture.jpg")
    page.goto(app.address + "pictures")
    page.get_by_label("Word").fill("orange")
    page.locator("[type=file]").set_input_files(tmp_path / "picture.jpg")
    press(page, "Add picture")
    expect(page.locator(".gallery img")).to_be_visible()
    is_usable(page, "pictures")
    page.goto(visit := app.visit("NAMER", language="en"))
    press(page, "Naming")
    expect(page.locator(".stage img")).to_be_hidden()
    page.get_by_label("Cue that you give").select_option("phonemic")
    record(page, 1.5, "Record 1 of 1")
    (stored,) = (each for each in data.glob("people/*/*/*.json") if b"orange" in each.read_bytes())
    assert 0.3 < float(re.search(r'"prompt_time": ([\d.]+)', stored.read_text("utf-8"))[1]) < 1.2
    word = say("house", "en").audio
    app.upload(visit, word.with_samples(np.pad(word.samples, 16_000)), "naming", text="house", prompt_time=0.2)
    app.upload(visit, word.with_samples(np.pad(word.samples, 16_000)), "naming", text="house", prompt_time=0.2)
    press(page, "Read the report")
    answers = page.locator("table", has_text="score it yourself").locator("tbody tr")
    expect(answers.first).to_contain_text("wrong", timeout=LOADING_MS)
    expect(answers.nth(1)).to_contain_text(re.compile(r"0\.[89] s"))
    expect(answers.last).to_contain_text("not counted")
    expect(answers.first).to_contain_text("Cue: phonemic")
    answers.first.get_by_role("button", name="Right").click()
    expect(page.locator(".chart-note")).to_contain_text("1 of 2 right, 1 more after a cue")
    page.get_by_label("Cue for orange").select_option("")
    expect(page.locator("dl.words")).to_contain_text("right word in 2 of 2")
    is_usable(page, "naming")


def test_a_saved_model_adds_its_map(clinic, trained):
    app, page, _ = clinic
    app.upload(visit := app.visit("HOARSE", sex="f", age=60), phrase(77, hoarse=True), "speech")
    page.goto(f"{visit}/report")
    page.get_by_label("Model").select_option(trained.folder.name)
    expect(page.locator(".tile").first).to_contain_text("hoarse", timeout=LOADING_MS)
    page.locator(".box").first.press("Enter")
    page.wait_for_function("() => [...document.querySelectorAll('audio')].some((each) => each.played.length)")
    is_usable(page, "model")
    page.emulate_media(media="print")
    assert f"Model. {trained.folder.name}" in page.inner_text("main")
    page.emulate_media(media="screen")
    assert "hoarse" in app.client.get(f"{visit}/patient").text
