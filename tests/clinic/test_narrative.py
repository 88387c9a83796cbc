"""The checker, and the writers against a mock endpoint."""

import json
import re
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import phrase, read_rows, save, write_rows

import hearwhy
from hearwhy.audio.simulate import Voice
from hearwhy.audio.simulate_tasks import Pace, ddk_train
from hearwhy.narrative.built_in import write_built_in
from hearwhy.narrative.chats import open_chat
from hearwhy.narrative.checker import check
from hearwhy.narrative.facts import facts_of
from hearwhy.narrative.judging import CRITERIA
from hearwhy.narrative.language import language_codes, load_language

ENGLISH = load_language("en")
ABOUT = {"task": "pataka", "sex": "m", "age": 45, "language": "en"}
SLOW = ddk_train(Voice(), "pataka", Pace(3, 12))[0]


@pytest.fixture(scope="module")
def facts():
    return facts_of(hearwhy.assess(SLOW, **ABOUT))


@pytest.fixture
def endpoint():
    """Answers with its `replies` in turn, the last for good: a message, raw bytes, a status, or seconds to wait.

    A request that holds one of its `refused` settings gets OpenAI's error.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.asked.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            for name in server.refused:
                if name in json.loads(server.asked[-1]):
                    self.refuse(400, f"Unsupported parameter: '{name}' is not supported with this model.")
                    return
            if key := self.headers["Authorization"]:
                self.refuse(401, f"Incorrect API key provided: {key[7:11]}*****{key[-4:]} in '{key}'.")
                return
            reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
            if isinstance(reply, float):
                time.sleep(reply)
                return
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Retry-After", "0.01")
            self.end_headers()
            self.wfile.write(
                reply if isinstance(reply, bytes) else json.dumps({"choices": [{"message": reply}]}).encode()
            )

        def refuse(self, status, text):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": text}}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.options = [], {"endpoint": f"http://127.0.0.1:{server.server_port}/v1", "writer": "mock"}
        server.refused = []
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def true_text(facts):
    return {"content": write_built_in(facts, ENGLISH).model_dump_json()}


@settings(max_examples=8)
@given(st.floats(2, 8), st.floats(90, 260), st.sampled_from(["pa", "ka", "pataka"]))
def test_the_built_in_text_passes_in_every_language(rate, pitch, task):
    found = hearwhy.assess(ddk_train(Voice(pitch), task, Pace(rate, 9))[0], **ABOUT | {"task": task})
    own = facts_of(found)
    for language in map(load_language, language_codes()):
        assert not check(write_built_in(own, language), own, language), language.code


@pytest.mark.parametrize(
    ("kind", "field", "pattern", "instead"),
    [
        ("number", "articulation", r"\d[\d.]*", "4.4"),
        ("number", "articulation", "“pa-ta-ka”", "“ka”"),
        ("direction", "articulation", "below", "above"),
        ("direction", "articulation", "is below", "is not below"),
        ("severity", "severity", "$", " The problem is mild."),
        ("omission", "severity", ".+", "The speed was below the usual range."),
        ("symptom", "phonation", "$", " Your voice is hoarse."),
        ("symptom", "phonation", "$", " You lose your thread at dinner."),
        ("diagnosis", "overall", "$", " This is Parkinson's disease."),
        ("promise", "overall", "$", " You will recover."),
    ],
)
def test_a_planted_error_is_caught(facts, kind, field, pattern, instead):
    text = write_built_in(facts, ENGLISH)
    wrong = text.model_copy(update={field: re.sub(pattern, instead, getattr(text, field), count=1)})
    assert kind in {each.kind for each in check(wrong, facts, ENGLISH)}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (0.6, "did not answer"),
        (429, "status 429"),
        ({"content": None, "refusal": "No."}, "refused"),
        ({"content": '{"severity": "cut o'}, "not JSON"),
        (b"<html>", "no text"),
        ({"content": '{"severity": 3}'}, "five keys"),
        (b'{"choices": [{"finish_reason": "length", "message": {"content": null}}]}', "cut off"),
    ],
)
def test_a_failing_endpoint_is_asked_twice_then_replaced(endpoint, monkeypatch, tmp_path, reply, cause):
    monkeypatch.setattr("hearwhy.narrative.chats.TIMEOUT_S", 0.3 if isinstance(reply, float) else 30)
    endpoint.replies = [reply]
    found = hearwhy.assess(SLOW, tmp_path, **ABOUT, **endpoint.options)
    assert len(endpoint.asked) == 2 and found.authorship.writer == "built-in" and cause in found.authorship.faults[0]
    assert "built-in" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_false_text_gets_a_second_try(endpoint, facts):
    endpoint.replies = [{"content": true_text(facts)["content"].replace("below", "above")}, true_text(facts)]
    found = hearwhy.assess(SLOW, **ABOUT, **endpoint.options)
    assert (found.authorship.writer, found.authorship.attempts) == ("mock", 2) and "direction" in endpoint.asked[1]
    assert json.loads(endpoint.asked[0])["temperature"] == 0.1


@pytest.mark.parametrize("refused", [[], ["max_tokens"], ["max_tokens", "temperature"]])
def test_a_setting_that_the_endpoint_refuses_is_sent_only_once(endpoint, refused):
    endpoint.refused = refused
    endpoint.replies = [{"content": "{}"}]
    chat = open_chat("mock", endpoint.options["endpoint"])
    assert [chat.answer([]), chat.answer([])] == ["{}", "{}"] and len(endpoint.asked) == 2 + len(refused)
    assert set(json.loads(endpoint.asked[-1])) == {"model", "messages", "max_tokens", "temperature"} - set(refused)


def test_an_endpoints_error_is_told_without_the_key(endpoint, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("HEARWHY_API_KEY", "made-up-key-q7zx\n")
    found = hearwhy.assess(SLOW, tmp_path / "one", **ABOUT, **endpoint.options)
    table = write_rows(tmp_path / "reports.csv", [{"file": "one", "overall": "Slow."}])
    hearwhy.evaluate(table, tmp_path / "out", judge="mock", repeats=1, **endpoint.options)
    for told in (found.authorship.faults[0], *caplog.messages):
        assert "401 (Incorrect API key provided" in told and "q7zx" not in told
    assert len(caplog.messages) == 2


def test_an_endpoint_gets_numbers_alone_and_cases_only_when_asked(endpoint, trained, tmp_path):
    endpoint.replies, file = [500], save(tmp_path / "SURNAME.wav", phrase(901, hoarse=True))
    about = {"person": "SURNAME", "date": "2026-03-31", "transcript": "my SURNAME", "task": "speech", "model": trained}
    for share in (False, True):
        hearwhy.assess(file, **about, **endpoint.options, share_cases=share)
    assert not re.search("surname|2026|person0", " ".join(endpoint.asked), re.IGNORECASE)
    kept, shared = (json.loads(json.loads(endpoint.asked[at])["messages"][1]["content"]) for at in (0, 2))
    assert [len(shared[name]) for name in set(shared) - set(kept)] == [3]


def test_each_models_narratives_get_rows_of_their_own(trained, tmp_path):
    hearwhy.assess(phrase(901), tmp_path / "mel", task="speech", model=trained, estimates=False)
    stored = (tmp_path / "mel" / "findings.json").read_text("utf-8")
    for folder, recipe in (("mel", "clinic-mel"), ("wav2vec", "clinic-wav2vec")):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "findings.json").write_text(stored.replace('"default"', f'"{recipe}"'), "utf-8")
    table = write_rows(tmp_path / "reports.csv", [{"file": "mel"}, {"file": "wav2vec"}])
    rows = hearwhy.evaluate(table, tmp_path / "out")
    assert [row["configuration"] for row in rows] == ["built-in; by clinic-mel", "built-in; by clinic-wav2vec"]


def test_narratives_are_judged_and_rated_blind(endpoint, facts, run, tmp_path):
    hearwhy.assess(SLOW, tmp_path / "one", **ABOUT)
    table = write_rows(tmp_path / "reports.csv", [{"file": "one", "overall": "Slow."}])
    endpoint.replies = [{"content": json.dumps(dict(write_built_in(facts, ENGLISH)) | dict.fromkeys(CRITERIA, 4))}]
    scores = hearwhy.evaluate(table, tmp_path / "out", judge="mock", repeats=2, **endpoint.options)
    assert [(e["configuration"], e["pass_checker"], e["fidelity"]) for e in scores] == [
        ("built-in", 1, 4),
        ("measures", 1, 4),
    ]
    sheet, key = read_rows(tmp_path / "out" / "sheet.csv"), tmp_path / "out" / "key.csv"
    assert "configuration" not in sheet[0]
    filled = [write_rows(tmp_path / f"{n}.csv", [row | {"fidelity": n} for row in sheet]) for n in (2, 5, 6)]
    assert hearwhy.ratings(filled[:2], key)[0]["fidelity"] == 3.5
    assert "from 1 to 5" in run("ratings", filled[2], "--key", key, "--out", tmp_path / "sum.csv")[2]
