"""The clinic app in a hurried person's hands, in Chromium and Firefox. It starts with no model downloaded."""

import re
import shutil
from io import BytesIO

import numpy as np
import pytest
import soundfile
from clinic_app import LOADING_MS, running
from firefox import FAKE_TONE, PREFERENCES, running_firefox
from mock_hub import serving_hub
from playwright.sync_api import expect
from support import phrase, save, spoken

from hearwhy.audio.simulate import Voice, vowel
from hearwhy.audio.simulate_tasks import Pace, ddk_train
from hearwhy.core.pretrained import VOICE_ENCODER
from hearwhy.networks.hub import required_file

expect.set_options(timeout=20_000)
# Keeps each track that the page is given, and refuses while `refusal` is set.
WATCH_MICROPHONE = """
window.tracks = [];
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  if (window.refusal) throw new DOMException("", window.refusal);
  const stream = await open(wanted);
  tracks.push(stream.getAudioTracks()[0]);
  return stream;
};
"""
WATCH_PRINT = """window.print = () => {
  dispatchEvent(new Event("beforeprint"));
  window.printed = document.querySelector(".chart-note").textContent;
};"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("slips")


@pytest.fixture(scope="module")
def encoder():
    required_file(VOICE_ENCODER, "model.safetensors")
    return required_file(VOICE_ENCODER, "config.json").parent


@pytest.fixture(scope="module")
def hub(folder, encoder):
    """After the encoder has been found, since this takes the true hub's place."""
    with serving_hub(folder) as served:
        yield served


@pytest.fixture(scope="module")
def app(folder, hub):
    variables = {"HF_HUB_CACHE": folder / "hub", "HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": 0}
    with running(folder / "data", HF_HUB_DISABLE_IMPLICIT_TOKEN=1, **variables) as started:
        yield started


@pytest.fixture(scope="module")
def recorder(chromium, folder):
    microphone = save(folder / "microphone.wav", vowel(Voice(140), 6, rate=48_000).audio, subtype="PCM_16")
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    browser = chromium(*fakes, f"--use-file-for-fake-audio-capture={microphone}")
    yield browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    browser.close()


@pytest.fixture
def page(recorder):
    page = recorder.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: dialog.accept())
    page.add_init_script(WATCH_MICROPHONE + WATCH_PRINT)
    yield page
    page.close()
    assert not errors


def visit_of(app, code, protocol="", language="en"):
    """Of a child, whose voice is not rated."""
    return app.new(app.new("people", code=code, sex="f", age=9, language=language) + "/visits", protocol=protocol)


def open_train(app, page, code, count=15):
    visit = visit_of(app, code)
    app.take(visit, ddk_train(Voice(), "pataka", Pace(6, count))[0], "pataka")
    page.goto(f"{visit}/report")
    expect_syllables(page, count)
    return visit


def expect_syllables(page, count):
    expect(page.locator("body")).not_to_have_class("stale")
    row = page.locator(".results tr", has=page.get_by_text("Syllables", exact=True))
    expect(row.locator("td").first).to_have_text(str(count))


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def leave_out(page, start, end):
    page.locator("[name=start]").fill(str(start))
    page.locator("[name=end]").fill(str(end))
    page.keyboard.press("Enter")


def edge(part, side):
    return float(part.get_attribute(f"data-{side}"))


def test_a_span_is_put_back_whole_after_a_syllable_was_dragged(app, page):
    open_train(app, page, "DRAGGED")
    parts = page.locator(".part")
    first = edge(parts.first, "from")
    leave_out(page, edge(parts.nth(5), "from"), edge(parts.nth(9), "to"))
    expect(parts).not_to_have_count(15)
    parts.first.click()
    page.locator(".handle").first.hover()
    page.mouse.down()
    page.mouse.move(page.locator(".handle").first.bounding_box()["x"] - 20, 0)
    page.mouse.up()
    expect(page.get_by_text("syllables corrected")).to_be_visible()
    click(page, "Put back")
    expect_syllables(page, 15)
    assert edge(parts.first, "from") < first - 0.05

    parts.nth(3).press("Delete")
    expect_syllables(page, 14)
    page.get_by_role("button", name="Undo removing a syllable").dblclick()
    expect_syllables(page, 15)
    click(page, "Redo")
    expect_syllables(page, 14)


def test_a_second_span_during_a_refresh_keeps_the_first(app, page):
    open_train(app, page, "TWO-SPANS")
    held = []
    page.route("**/findings", lambda route: held.append(route), times=1)
    with page.expect_request("**/findings"):
        leave_out(page, 0.1, 0.6)
    leave_out(page, 1.5, 1.9)
    page.locator("[name=start]").fill("2.2")
    held[0].continue_()
    expect(page.get_by_role("button", name="Put back")).to_have_text(["Put back 0.1 to 0.6 s", "Put back 1.5 to 1.9 s"])
    expect(page.locator("[name=start]")).to_have_value("2.2")


def test_a_change_of_task_needs_saving_and_erases_nothing(app, page):
    visit = open_train(app, page, "RETASKED")
    page.locator(".part").nth(3).press("Delete")
    page.get_by_role("link", name="1. Record").click()
    page.get_by_text("Change", exact=True).click()
    page.locator(".takes [name=task]").press("ArrowUp")
    page.reload()
    expect(page.locator(".takes b")).to_have_text("1. “pa-ta-ka”")
    page.get_by_text("Change", exact=True).click()
    page.locator(".takes [name=task]").select_option("speech")
    page.locator(".takes [name=text]").fill("Other words.")
    click(page, "Save the take")
    expect(page.locator(".takes li")).to_contain_text("“Other words.”")
    click(page, "Undo changing its task")
    expect(page.locator(".takes b")).to_have_text("1. “pa-ta-ka”")
    assert app.rows(f"{visit}/measures.csv")[0]["ddk_syllables"] == "14"


def test_every_syllable_of_a_long_trial_can_be_clicked_and_zoomed(app, page):
    open_train(app, page, "LONG", count=54)
    part = page.locator(".part").nth(31)
    page.locator(".part").nth(30).click()
    part.click()
    width = part.bounding_box()["width"]
    click(page, "Zoom in")
    click(page, "Split the syllable")
    expect_syllables(page, 55)
    assert part.bounding_box()["width"] == pytest.approx(width, rel=0.1)


def test_what_was_just_typed_is_printed_copied_and_kept(app, page):
    open_train(app, page, "PRINTED")
    note = page.locator("[name=note]")
    page.get_by_label("Severity").fill("40")
    for text, start in (("By the button", lambda: click(page, "Print")), ("By keys", lambda: note.press("Control+p"))):
        note.fill(text)
        start()
        page.wait_for_function("(text) => window.printed?.includes(`severity 40. Impression: ${text}`)", arg=text)
    note.fill("By the menu")
    page.emulate_media(media="print")
    paper = page.inner_text("main")
    assert "Note. By the menu" in paper and "By keys" not in paper and "severity 40 of 100" in paper
    assert "PRINTED, female, aged 9" in paper and "Mean pitch" in paper and "Leave out" not in paper
    page.emulate_media(media="screen")
    note.fill("Copied")
    click(page, "Copy the note")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("Impression: Copied.")
    note.press_sequentially(" and reloaded")
    page.reload()
    expect(page.locator(".chart-note")).to_contain_text("Copied and reloaded")


def test_neither_a_typo_nor_a_second_tab_erases_a_rating(app, page):
    report = f"{visit_of(app, 'TABS', 'voice')}/report"
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(report)
    page.get_by_label("Severity").fill("15")
    expect(other.get_by_label("Severity")).to_have_value("15")
    other.get_by_label("Strain").fill("40")
    expect(page.get_by_label("Strain")).to_have_value("40")
    page.get_by_label("Severity").fill("155")
    page.get_by_label("Roughness").fill("7")
    expect(other.get_by_label("Roughness")).to_have_value("7")
    other.reload()
    assert [other.get_by_label(name).input_value() for name in ("Severity", "Strain")] == ["15", "40"]


def test_double_clicks_make_one_take_and_its_verdict_names_it(app, page):
    page.goto(visit_of(app, "DOUBLE", "voice"))
    record = page.locator("#record")
    record.dblclick()
    expect(page.locator("#seconds")).to_have_text(re.compile(r"[1-9]\.\d s"))
    record.dblclick()
    click(page, "Next")
    expect(page.locator("#words")).to_contain_text("The blue spot")
    expect(page.locator("[data-task=vowel] small")).to_have_text("1/3")
    assert record.inner_text() == "Record" and page.locator(".takes li").count() == 1
    assert all(each.startswith("Take 1, Held vowel") for each in page.locator("#verdict p").all_inner_texts())


def test_a_microphone_that_is_refused_or_lost_is_told_and_opened_again(app, page):
    page.goto(visit := visit_of(app, "UNPLUGGED"))
    record = page.locator("#record")
    page.evaluate("window.refusal = 'NotAllowedError'")
    record.click()
    expect(page.locator("#alert")).to_contain_text("Allow it in the address bar")
    page.evaluate("window.refusal = null")
    for is_lost in (True, False):
        page.wait_for_timeout(550)  # or it is a double click
        record.click()
        expect(page.locator("#seconds")).to_have_text(re.compile(r"0\.\d s"))
        expect(page.locator("#seconds")).to_have_text(re.compile(r"[1-9]\.\d s"))
        if is_lost:
            page.evaluate("tracks[0].stop(), tracks[0].dispatchEvent(new Event('ended'))")
            expect(page.locator("#alert")).to_contain_text("The microphone was lost")
        else:
            record.click()
    expect(page.locator(".takes li")).to_contain_text(["cut short", "A good take"])
    assert [each["quality"] for each in app.rows(f"{visit}/measures.csv")] == ["incomplete", ""]


def test_a_tab_from_before_a_restart_does_not_blame_the_microphone(app, page):
    page.goto(visit_of(app, "OLD-TAB"))
    expect(page.get_by_text("None yet")).to_be_visible()
    page.route("**/*", lambda route: route.continue_(url=route.request.url.replace(app.address[-9:], "earlier/")))
    click(page, "Record")
    expect(page.locator("#alert")).to_contain_text("new at every start")


def test_dropped_files_show_their_tasks_before_they_are_added(app, page, tmp_path):
    page.goto(visit_of(app, "DROPPED", language="fr"))
    expect(page.locator("#in-english")).to_be_visible()
    click(page, "Speech")
    page.get_by_label("Text to read").fill("La bise et le soleil.")
    page.reload()
    click(page, "Speech")
    expect(page.locator("#words")).to_have_text("La bise et le soleil.")
    names = ("P-7_pa-ta-ka_2.wav", "P-7 vowel.wav", "rec003.wav")
    page.locator("[type=file]").set_input_files([save(tmp_path / each, phrase()) for each in names])
    tasks = page.locator("#drop [name=task]")
    assert [each.input_value() for each in tasks.all()] == ["pataka", "vowel", "speech"]
    tasks.last.select_option("ka")
    click(page, "Add these 3 files")
    expect(page.locator("#verdict p")).to_contain_text(["1, “pa-ta-ka”", "2, Held vowel", "3, “ka” (rec003.wav)"])
    questions = []
    page.on("dialog", lambda dialog: questions.append(dialog.message))
    page.locator(".takes li").nth(1).get_by_role("button", name="Delete").click()
    expect(page.locator(".takes li")).to_have_count(2)
    assert questions[0].startswith("Delete take 2. Held vowel (P-7 vowel.wav), of 1.")


def test_a_transcript_is_typed_while_listening_and_the_recogniser_is_offered(app, page):
    visit = visit_of(app, "STORY", "aphasia")
    app.take(visit, spoken("the boy is up there", 4, "and then he falls"), "discourse")
    page.goto(f"{visit}/report")
    expect(page.get_by_role("button", name="Download the recogniser")).to_be_visible(timeout=LOADING_MS)
    box = page.get_by_label("Transcript")
    box.press_sequentially("the boy ")
    box.press("Escape")
    page.wait_for_function("() => document.querySelector('.transcript audio').played.length")
    page.keyboard.type("um falls")
    box.blur()
    expect(page.locator(".chart-note")).to_contain_text("words 3,")
    page.get_by_label("Leave out from").fill("0")
    page.locator(".exclude [name=end]").fill("0.3")
    click(page, "Leave out")
    expect(page.locator(".chart-note")).not_to_contain_text("words a minute")
    page.get_by_role("button", name="Undo leaving out").click()
    expect(page.locator(".chart-note")).to_contain_text("words a minute")
    click(page, "Undo correcting the transcript")
    expect(box).to_have_value("")


def test_the_encoder_is_downloaded_only_on_request(app, page, hub, encoder):
    visit = app.visit("ADULT", sex="m", age=50, language="en")
    app.take(visit, vowel(Voice(), 1).audio)
    page.goto(f"{visit}/report")
    expect(page.get_by_role("button", name="Download the encoder")).to_be_visible(timeout=LOADING_MS)
    assert not hub.asked
    hub.refusals[VOICE_ENCODER] = (404, "RevisionNotFound")
    click(page, "Download the encoder")
    expect(page.locator("#alert")).to_contain_text("cannot be downloaded")
    hub.refusals.clear()
    hub.folders[VOICE_ENCODER] = encoder
    with page.expect_event("load"):
        click(page, "Download the encoder")
    expect(page.locator(".chart-note")).to_be_visible(timeout=LOADING_MS)
    assert "ownload" not in page.inner_text("main") and "CAPE-V rating" in page.inner_text("main")


def test_firefox_records(app, tmp_path):
    path = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    visit = visit_of(app, "FIREFOX")
    with running_firefox(path, tmp_path / "profile") as firefox:
        firefox.call("Navigate", url=visit)
        firefox.click("//button[text()='Record']")
        firefox.find("//*[@id='seconds'][number(substring-before(text(), ' ')) >= 1]")
        firefox.click("//button[text()='Stop']")
        firefox.find("//li//b[text()='1. Held vowel']")
    sound = re.search(r"takes/\w+/sound", app.text(f"{visit}/list"))[0]
    samples, rate = soundfile.read(BytesIO(app.client.get(f"{visit}/{sound}").content))
    strongest_hz = np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)
    assert len(samples) > 0.95 * rate and strongest_hz == pytest.approx(PREFERENCES[FAKE_TONE], abs=2)
