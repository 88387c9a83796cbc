"""Nothing is half-written, lost, leaked or run."""

import json
import socket
import sys

import pytest
from support import phrase, read_rows, save, write_rows

import hearwhy
from hearwhy.experiment import study_files
from hearwhy.report.page import coded
from hearwhy.results.output import RECORD, output_folder

MARKUP = "<script>alert(1)</script>"
FORMULA = "=1+$\\frac$"


def write(out, files, command="study", **options):
    with output_folder(out, command, files, **{"overwrite": False} | options) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


def content(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_text("utf-8")
        for p in folder.rglob("*")
        if p.is_file() and p.name != RECORD
    }


def test_overwrite_replaces_only_hearwhys_own_files(tmp_path):
    write(tmp_path, {"report.html": "old", "model/card.json": "old", "stale/x": "old"})
    (tmp_path / "model" / "notes.txt").write_text("mine")
    with pytest.raises(hearwhy.InputError, match="--overwrite"):
        write(tmp_path, {"report.html": "new"})
    with pytest.raises(hearwhy.InputError, match="results of `hearwhy study`"):
        write(tmp_path, {"report.html": "new"}, "explain", overwrite=True)
    with pytest.raises(hearwhy.InputError, match="will not replace"):
        write(tmp_path, {"model/notes.txt": "new"}, overwrite=True)
    write(tmp_path, {"report.html": "new", "model/card.json": "new"}, overwrite=True)
    assert content(tmp_path) == {"report.html": "new", "model/card.json": "new", "model/notes.txt": "mine"}


def test_a_record_cannot_reach_outside_its_folder(tmp_path):
    write(tmp_path / "out", {"report.html": "old"})
    (tmp_path / "mine.txt").write_text("mine")
    (tmp_path / "out" / RECORD).write_text(json.dumps({"command": "study", "files": ["report.html", "../mine.txt"]}))
    write(tmp_path / "out", {"report.html": "new"}, overwrite=True)
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.parametrize(
    ("fault", "expected"), [(OSError(28, "No space left on device"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_or_ctrl_c_leaves_the_earlier_results(run, corpus, tmp_path, monkeypatch, fault, expected):
    def fail(*_):
        raise fault

    write(tmp_path, {"report.html": "old"})
    monkeypatch.setattr(study_files, "study_page", fail)
    status, _, _ = run("study", corpus, "--out", tmp_path, "--overwrite", "--no-audit", "--no-reasons", "--folds", 2)
    assert status == expected and content(tmp_path) == {"report.html": "old"}


def test_predict_replaces_only_its_own_table(trained, corpus, tmp_path):
    hearwhy.predict(trained, phrase(), tmp_path / "out.csv")
    with pytest.raises(hearwhy.InputError, match="--overwrite"):
        hearwhy.predict(trained, phrase(), tmp_path / "out.csv")
    hearwhy.predict(trained, [phrase(), phrase()], tmp_path / "out.csv", overwrite=True)
    assert len(read_rows(tmp_path / "out.csv")) == 2
    for other in (corpus / "manifest.csv", trained.folder / "predictions.csv"):
        with pytest.raises(hearwhy.InputError, match="did not write it"):
            hearwhy.predict(trained, phrase(), other, overwrite=True)


@pytest.mark.skipif(sys.platform == "win32", reason="its file names hold no markup")
def test_a_message_on_a_page_sets_its_names_as_code_and_the_rest_as_text():
    assert coded("<b>.wav has no `start`, nor `<i>`") == "&lt;b&gt;.wav has no <code>start</code>, nor `&lt;i&gt;`"


def test_a_users_text_stays_text(corpus, tmp_path):
    labels = {"healthy": MARKUP, "hoarse": FORMULA}
    rows = [
        row | {"label": labels[row["label"]], "sex": MARKUP + row["sex"]} for row in read_rows(corpus / "manifest.csv")
    ]
    result = hearwhy.study(write_rows(tmp_path / "manifest.csv", rows), tmp_path / "run", folds=2, stress=0)
    save(tmp_path / "@<img src=x>.wav", phrase(900))
    manifest = write_rows(tmp_path / "deep" / "new.csv", [{"file": "../@<img src=x>.wav"}])
    explained = hearwhy.explain(result, manifest, tmp_path / "why")
    pages = [path.read_text("utf-8") for path in tmp_path.rglob("*.html")] + [
        result._repr_html_(),
        explained._repr_html_(),
    ]
    assert len(pages) == 5 and all("&lt;script&gt;" in p and MARKUP not in p and "<img src=x>" not in p for p in pages)
    assert {row["label"] for row in read_rows(tmp_path / "run" / "predictions.csv")} == {MARKUP, f"'{FORMULA}"}
    assert (tmp_path / "why" / explained.explanations[0].map).resolve().parent == tmp_path / "why" / "maps"


def test_what_people_share_holds_nothing_of_one_person(corpus, tmp_path):
    rows = read_rows(corpus / "manifest.csv")
    rows = [
        row | {"site": "tiny-village" if n < 6 else "ab"[n // 4 % 2], "name": f"name-{row['speaker']}"}
        for n, row in enumerate(rows)
    ]
    result = hearwhy.study(write_rows(tmp_path / "manifest.csv", rows), tmp_path / "run", folds=2, stress=0)
    for path in (result.folder / "report.html", *result.model.iterdir()):
        assert not [text for text in (b"person0", b"tiny-village", b"data:audio", b".wav") if text in path.read_bytes()]
    assert "This page holds voices" in (result.folder / "examples.html").read_text("utf-8").partition("<h1>")[0]


@pytest.mark.usefixtures("one_example")
def test_nothing_leaves_the_machine(trained, corpus, tmp_path, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    hearwhy.explain(
        hearwhy.study(corpus, tmp_path / "run", folds=2, stress=2, augment="none"), phrase(), tmp_path / "why"
    )
    assert not attempts
